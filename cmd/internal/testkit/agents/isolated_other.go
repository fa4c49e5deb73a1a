//go:build !linux

package agents

import (
	"errors"
	"os/exec"
)

func startIsolated(*exec.Cmd) error { return errors.New("only Linux has them") }
