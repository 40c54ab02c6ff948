"""These tests check which stored runs `psim validate` takes as independent."""

from pages import monitor, source
from shell import Shell


def test_references_are_told_apart_by_their_rays(shell: Shell) -> None:
    shell.write("a.toml", source() + monitor("end", "x", "at = [0, 0, 1]"))
    shell.must("""for s in 2 3; do psim run a.toml -n 1e4 -s $s -o s$s.nxs; done
      psim merge s2.nxs s3.nxs -o merged.nxs
      for i in 0 1; do psim run a.toml -n 3e5 -s 4 --shard $i/2 -o h$i.nxs; done""")

    def validate(*references: str) -> str:
        shell.write("suite.toml", f"[[case]]\ninstrument = 'a.toml'\nreference = {list(references)}")
        return "psim validate suite.toml -n 1e4"

    assert "overlap those of merged.nxs (psim's seed 3)" in shell.run(validate("merged.nxs", "s3.nxs")).stderr
    halves = shell.run(validate("h0.nxs", "h1.nxs"))
    assert halves.returncode == 0, halves.stderr
    assert "shares rays" not in halves.stderr
    assert "shares rays with its case (seed 3)" in shell.run(validate("merged.nxs") + " -s 3").stderr
