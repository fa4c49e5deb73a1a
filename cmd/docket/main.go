// Docket lets a coding agent work with git and forges while a person keeps the last word.
package main

import (
	"os"

	"docket/cmd/internal/cli"
	"docket/cmd/internal/shim"
)

func main() {
	if shim.Invoked(os.Args) {
		os.Exit(shim.Main(os.Args))
	}
	os.Exit(cli.Main(os.Args))
}
