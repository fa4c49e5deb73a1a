package change

import "slices"

// Trunks are the usual names of branches that work is merged into.
var Trunks = []string{"main", "master", "develop", "trunk"}

// IsTrunk reports whether a branch has one of those names.
func IsTrunk(branch string) bool { return slices.Contains(Trunks, branch) }
