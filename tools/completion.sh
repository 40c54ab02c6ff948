# shellcheck shell=bash
# Bash completion for psim. The program itself says what may come next: first a pattern of files, then words.

_psim() {
  local program=${1/#\~\//$HOME/} word=$2 line=${COMP_LINE:0:COMP_POINT} answer files=()
  local start=${word##*=}
  local before=${line%"$start"} kept=${word%"$start"}
  COMPREPLY=()
  mapfile -t answer < <("$program" --complete "${before%[\"\']}" "$start" 2>/dev/null)
  if [[ -n ${answer[0]:-} ]]; then
    local extglob
    extglob=$(shopt -p extglob)
    shopt -s extglob
    mapfile -t files < <(compgen -o plusdirs -f -X "!${answer[0]}" -- "$start")
    $extglob
  fi
  COMPREPLY=("${answer[@]:1}" "${files[@]}")
  COMPREPLY=("${COMPREPLY[@]/#/"$kept"}")
  ((${#files[@]} == 0)) || compopt -o filenames
  [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace
}

complete -F _psim psim
