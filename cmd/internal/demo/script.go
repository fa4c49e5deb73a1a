package demo

import (
	"docket/domain"
	"docket/domain/step"
)

var startingFiles = map[string]string{
	"README.md": "# Greeter\n\nSays helo.\n",
	"greet.sh":  "#!/bin/sh\necho \"Hello, world\"\n",
}

var editedFiles = map[string]string{
	"README.md":     "# Greeter\n\nSays hello.\n",
	"greet.sh":      "#!/bin/sh\nname=${1:-world}\necho \"Hello, $name\"\n",
	"greet_test.sh": "#!/bin/sh\ntest \"$(sh greet.sh you)\" = \"Hello, you\"\n",
}

// ownFiles are the reader's.
var ownFiles = map[string]string{"notes.txt": "Maybe greet in other languages too.\n"}

// plan is what the script proposes in place of a model.
var plan = []step.Draft{
	{Message: "Greet by name\n\nWithout a name it still greets the world.", Files: []domain.Path{"greet.sh", "greet_test.sh"}},
	{Message: "Fix a typo in the README", Files: []domain.Path{"README.md"}},
}
