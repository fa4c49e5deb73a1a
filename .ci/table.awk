# Reads benchmark results, then the targets, then a page, and prints the page
# with its table of figures made afresh.
FNR == 1 { input++ }

input == 1 && /^Benchmark/ {
  name = substr($1, 10)
  sub(/-[0-9]+$/, "", name)
  for (i = 3; i < NF; i += 2) figure[name, $(i + 1)] = $i
}

input == 2 && /^[^#]/ {
  unit = ($6 ~ /^(MiB|ms)$/ ? " " : "") $6
  target = ($4 == "<" ? "at most " : "at least ") $5 unit
  table = table sprintf("| %s | %s | %s | %s |\n", $1, target, cell($2), cell($7))
}

input == 3 && /^\| What \| Target \|/ { print; getline; print; printf "%s", table; replacing = 1; next }
input == 3 && !(replacing && /^\|/) { replacing = 0; print }

# cell gives the worst figure among the benchmarks that the pattern matches.
function cell(pattern,    key, part, value, worst) {
  if (pattern == "") return ""
  for (key in figure) {
    split(key, part, SUBSEP)
    value = figure[key] + 0
    if (part[1] ~ "^" pattern "$" && part[2] == $3 && (worst == "" || worse(value, worst))) worst = value
  }
  if (worst == "") {
    print "no result for " pattern > "/dev/stderr"
    exit 1
  }
  return sprintf(worse(worst, $5 + 0) ? "**%.3g%s, missed**" : "%.3g%s", worst, unit)
}

function worse(a, b) { return $4 == "<" ? a > b : a < b }
