package mcp_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

func BenchmarkPluginHook(b *testing.B) { testkit.AtBothSizes(b, measurePluginHook) }

func measurePluginHook(b *testing.B, scale int) {
	for name, line := range map[string]string{"harmless": "git status && git diff --stat | tail -n 5\n", "parsed": "git status 2>&1 | sort\n"} {
		command := strings.Repeat(line, scale)
		b.Run(name, func(b *testing.B) {
			d := newDouble(b, testkit.NewUninstalled(b))
			node := strings.TrimSpace(d.Run(d.Command("sh", "-c", "command -v node")).Stdout)
			d.hook("UserPromptSubmit", args{"prompt": "look around"})
			d.writes("a.txt", "a\n")
			var call args
			ours := func() *exec.Cmd {
				call = d.bash(command)
				return d.hookCommand("PreToolUse", call, "--plugin", d.Paths.Sidecars())
			}
			after := func() *exec.Cmd { return d.hookCommand("PostToolUse", call, "--plugin", d.Paths.Sidecars()) }
			theirs := func() *exec.Cmd {
				peer := d.Command(node, testkit.SafetyNet(b, "bin/cc-safety-net.js"), "hook", "--coding-cli")
				peer.Stdin = d.hookCommand("PreToolUse", call).Stdin
				return peer
			}
			medians := testkit.Race(b, ours, after, theirs)
			testkit.ReportBesidePeer(b, medians[0], medians[2])
			b.ReportMetric(medians[1], "after-ms")
		})
	}
}

func BenchmarkIdleMCPSidecar(b *testing.B) { testkit.AtBothSizes(b, measureIdleMCPSidecar) }

func measureIdleMCPSidecar(b *testing.B, scale int) {
	d := newDouble(b, testkit.NewWithoutPi(b))
	d.Store()
	for b.Loop() {
		d.hook("UserPromptSubmit", args{"prompt": "look around"})
		for range scale {
			call := d.bash("git status")
			d.hook("PreToolUse", call)
			d.hook("PostToolUse", call)
		}
		d.hook("Stop", nil)
	}
	kib, err := strconv.Atoi(strings.TrimSpace(d.Run(d.Command("ps", "-o", "rss=", "-p", strconv.Itoa(d.sidecar.Process.Pid))).Stdout))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(kib)/1024, "MiB")
}
