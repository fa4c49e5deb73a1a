# Reads benchmark results, then the targets, then a page, and prints the page
# with the figures that were measured in its tables.
FNR == 1 { input++ }

input == 1 && /^Benchmark/ {
  name = substr($1, 10)
  sub(/-[0-9]+$/, "", name)
  size = sub(/\/tenfold/, "", name) ? "tenfold" : "usual"
  sub(/\/usual/, "", name)
  for (i = 3; i < NF; i += 2) figure[size, name, $(i + 1)] = $i
}

input == 2 && /^[^#]/ {
  unit = ($6 ~ /^[A-Za-z]/ ? " " : "") $6
  target[$1] = $5 == "" ? "" : ($4 == "<" ? " at most " : " at least ") $5 unit " |"
  usual[$1] = cell("usual")
  tenfold[$1] = cell("tenfold")
}

input == 3 && $2 in target {
  $0 = sprintf("| %s |%s %s | %s |", $2, target[$2], either(usual[$2], $(NF - 2)), either(tenfold[$2], $(NF - 1)))
}

input == 3

# cell gives the worst figure among the benchmarks that the row's pattern matches.
function cell(size,    key, part, value, worst, shown) {
  for (key in figure) {
    split(key, part, SUBSEP)
    value = figure[key] + 0
    if (part[1] == size && part[2] ~ "^(" $2 ")$" && part[3] == $3 && (worst == "" || worse(value, worst))) worst = value
  }
  if (worst == "") return ""
  shown = sprintf(worst < 1000 ? "%.3g%s" : "%.0f%s", worst, unit)
  return $5 != "" && worse(worst, $5 + 0) ? "**" shown ", missed**" : shown
}

function worse(a, b) { return $4 == "<" ? a > b : a < b }

function either(new, old) { return new == "" ? old : new }
