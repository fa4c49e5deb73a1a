// Docket lets a coding agent work with git and forges while a person keeps the last word.
package main

import (
	"os"

	"docket/cmd/internal/cli"
	_ "docket/cmd/internal/shim/early" // runs the shims
)

func main() {
	os.Exit(cli.Main(os.Args))
}
