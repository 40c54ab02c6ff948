"""These tests try an installed psim, and the packages, away from the checkout."""

import json
import re
import shutil
from pathlib import Path

import pytest
from shell import BUILD, ROOT, Shell


def use_installation(prefix: Path, folder: Path) -> None:
    """Does a user's first steps, with psim reached through a link."""
    (folder / "links").mkdir(parents=True)
    (folder / "links/psim").symlink_to(prefix / "bin/psim")
    user = Shell(folder, programs=folder / "links")
    shipped = prefix / "share/psim"

    assert f"They are in {shipped}/configs\n" in user.must("psim examples")
    assert json.loads(user.must("psim run sans -n 1e4 --json"))["monitors"]["detector"]["rays"] > 0
    assert user.must("psim schema") == (shipped / "psim.schema.json").read_text()
    user.must("psim validate analytic lossy_guide && psim validate mcstas looped_guide")
    for name in ("LICENSE", "README.md", "docs/commands.md", "slurm/gpu_run.sbatch"):
        assert (shipped / name).read_bytes() == (ROOT / name).read_bytes()
    user.must(f"source '{prefix}/share/bash-completion/completions/psim' && complete -p psim")
    assert str(ROOT) not in user.must(f"readelf --dynamic '{prefix}/bin/psim'")


def test_an_installed_tree_may_be_moved(shell: Shell) -> None:
    shell.must(f"cmake --install '{BUILD}' --prefix first && mv first 'other place'")
    use_installation(shell.folder / "other place", shell.folder / "work")


def test_the_tarball(shell: Shell) -> None:
    shell.must(f"cpack --config '{BUILD}/CPackConfig.cmake' -G TGZ -B \"$PWD\" && tar -xf psim-*.tar.gz")
    (prefix,) = shell.folder.glob("psim-*/bin")
    use_installation(prefix.parent, shell.folder / "work")


@pytest.mark.skipif(
    "DEB" not in re.findall(r'CPACK_GENERATOR "(.*)"', (BUILD / "CPackConfig.cmake").read_text())[0]
    or not shutil.which("dpkg-shlibdeps"),
    reason="needs Debian's libraries and dpkg-dev",
)
def test_the_debian_package(shell: Shell) -> None:
    shell.must(
        f"cpack --config '{BUILD}/CPackConfig.cmake' -G DEB -B \"$PWD\" && dpkg-deb -x psim-*.deb root"
    )
    use_installation(shell.folder / "root/usr", shell.folder / "work")
    depends = shell.must("dpkg-deb --field psim-*.deb Depends")
    assert "libhdf5" in depends
    assert ("libncrystal-data" in depends) == ("libNCrystal" in shell.must("ldd root/usr/bin/psim"))
    shell.must(f"dpkg-checkbuilddeps -d '{depends.strip()}' /dev/null")  # The names and versions exist.
