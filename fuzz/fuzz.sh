#!/usr/bin/env bash
# fuzz/fuzz.sh [SECONDS [TARGET...]]
# Builds the libFuzzer targets with ASan and UBSan, and runs each for that long: ten minutes by default, and
# not at all for 0. Everything goes to build-fuzz/, where the corpora grow from run to run.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(instr comp script table mesh nd_options merit)
out=build-fuzz

compiler=("${FUZZ_CXX:-clang++-14}" -O1 -gline-tables-only -I. -D_GLIBCXX_ASSERTIONS
  -DFMT_DEPRECATED_HEAVY_CORE "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all)
if command -v ccache >/dev/null; then compiler=(ccache "${compiler[@]}"); fi

sources_of() {
  case $1 in
    base) echo lib/base/{error,lookalikes,message_scope,paths,read_file,units,utf8}.cpp ;;
    instr) echo lib/formats/mcstas/{block_text,code_block,component_reader,header_comment,reader,source_files,token_stream}.cpp \
      lib/script/{code,lexer,library,prelude,preprocessor}.cpp ;;
    comp) echo lib/formats/comp/reader.cpp lib/components/compiled/{analysis,c_text,c_uses}.cpp "$(sources_of instr)" ;;
    script) echo lib/script/*.cpp ;;
    table) printf '%s\n' lib/data/*.cpp lib/components/moderators/isis_table.cpp | grep -v files.cpp ;;
    mesh) echo lib/data/{hierarchy,mesh_readers,off_and_ply,polygons,pools,stl,text,triangulate,weld}.cpp ;;
    gemmi) echo lib/data/gemmi/*.cpp ;;
    merit) echo lib/runner/optimize/merit/syntax.cpp lib/script/lexer.cpp ;;
    nd_options) echo lib/components/monitors/nd_{options,variables}.cpp lib/data/text.cpp ;;
  esac
}

# As one translation unit.
compile() {
  local standard=c++20
  [[ $1 != gemmi ]] || standard=c++17 # as in lib/CMakeLists.txt
  sources_of "$1" | xargs printf '#include "%s"\n' >"$out/$1.cxx"
  [[ $1 == base || $1 == gemmi ]] || echo "#include \"fuzz/$1.cpp\"" >>"$out/$1.cxx"
  "${compiler[@]}" "-std=$standard" -c "$out/$1.cxx" -o "$out/$1.o"
}

# Each match of the pattern's group in those files becomes a seed.
cut_seeds() {
  PATTERN=$2 SEEDS=$out/corpus/$1 perl -0777 -ne \
    'while (/$ENV{PATTERN}/gs) { open my $seed, ">", "$ENV{SEEDS}/seed_" . ++$n; print $seed $1 }' "${@:3}"
}

gather_seeds() {
  local raw_string='R"\((.*?)\)"'
  mkdir -p "$out/corpus/$1"
  cp fuzz/seeds/"$1"/* "$out/corpus/$1"
  case $1 in
    instr) cp bench/*.instr "$out/corpus/$1" && cut_seeds "$1" "$raw_string" tests/formats/mcstas/*.cpp ;;
    comp) cp tests/components/compiled/types/*.comp "$out/corpus/$1" ;;
    script) cut_seeds "$1" "$raw_string" tests/script/*.cpp ;;
    table) cut_seeds "$1" "$raw_string" tests/data/*.cpp && cp validation/mcstas/*/spectrum.* "$out/corpus/$1" ;;
    nd_options) cut_seeds "$1" 'options = "(.*?)"' configs/*.toml validation/*/*.toml docs/components/monitors.md ;;
  esac
}

# The sources' short strings, and the names that the library of scripts defines.
write_dictionary() {
  {
    sources_of "$1" | xargs grep -ohP '"[^"\\ ]{2,30}"'
    [[ $1 != script ]] || grep -oP '\w+(?=\()|#define \K\w+' lib/script/prelude.cpp | sed 's/.*/"&"/'
    [[ $1 != nd_options ]] || grep -oP '^ *\{"\K[^"]+' lib/components/monitors/nd_variables.cpp | xargs printf '"%s"\n'
  } | sort -u >"$out/$1.dict"
}

mkdir -p "$out/findings"
compile base
compile gemmi
for target in "${targets[@]}"; do
  echo "building $target"
  compile "$target"
  "${compiler[@]}" "$out/$target.o" "$out/base.o" "$out/gemmi.o" -lfmt -o "$out/$target"
  gather_seeds "$target"
  write_dictionary "$target"
done

((seconds > 0)) || exit 0
for target in "${targets[@]}"; do
  "$out/$target" "$out/corpus/$target" -dict="$out/$target.dict" -artifact_prefix="$out/findings/$target-" \
    -max_total_time="$seconds" -max_len=4096 -timeout=20 -rss_limit_mb=2048
done
