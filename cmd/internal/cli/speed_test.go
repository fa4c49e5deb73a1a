package cli_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/logtest"
)

// events is the usual size of a large log.
const events = 1_000_000

// sample is a generated log, and things to ask it about.
type sample struct {
	*testkit.World
	session, repo string
	request       change.Request
}

func generate(b *testing.B, count int) *sample {
	s := &sample{World: testkit.NewWithoutPi(b)}
	for _, r := range logtest.Generate(s.Store(), count, time.Now()) {
		if merged, ok := (projections.Entry{Record: r}).Event().(watch.Merged); ok {
			s.session, s.repo, s.request = r.Session, r.Repo, merged.Request
		}
	}
	return s
}

// question returns the named command. Those whose answer would grow with the log have a limit.
func (s *sample) question(name string) *exec.Cmd {
	return s.Command("docket", strings.Fields(map[string]string{
		"repo":        "log --limit 100 --repo " + s.repo,
		"session":     "log --all --session " + s.session,
		"type":        "log --all --limit 100 --type guard",
		"since":       "log --all --since 2h",
		"request":     "log --all --request " + s.request.Ref.URL(),
		"common-text": "log --all --limit 100 -- reset --hard",
		"rare-text":   "log --all " + s.request.Head[:8],
		"combined":    "log --type step --since 2d commit --repo " + s.repo,
		"why":         "why " + s.request.MergeCommit,
		"inbox":       "inbox --since 3d",
	}[name])...)
}

// BenchmarkLargeLog times the docket command. It generates its logs once, so
// run it with -benchtime 1x.
func BenchmarkLargeLog(b *testing.B) {
	small := generate(b, 10_000)
	testkit.AtBothSizes(b, func(b *testing.B, scale int) { measureLog(b, small, generate(b, events*scale)) })
}

func measureLog(b *testing.B, small, large *sample) {
	bare := bareScan(b, large.Store())
	for _, pass := range []string{"rebuild", "verify", "export", "export --format csv"} {
		b.Run(strings.Replace(pass, " --format ", "-", 1), func(b *testing.B) {
			_, smallPeak := timeWithPeak(b, small.Command("docket", strings.Fields(pass)...))
			took, peak := timeWithPeak(b, large.Command("docket", strings.Fields(pass)...))
			b.ReportMetric(took, "s")
			b.ReportMetric(took/bare, "x-bare")
			b.ReportMetric(peak/smallPeak, "x-small-memory")
			b.ReportMetric(peak, "MiB-peak")
		})
	}
	for _, name := range strings.Fields("repo session type since request common-text rare-text combined why inbox") {
		b.Run(name, func(b *testing.B) {
			var onSmall, onLarge [41]float64
			for i := range onSmall {
				onSmall[i], onLarge[i] = timeAnswer(b, small.question(name)), timeAnswer(b, large.question(name))
			}
			slices.Sort(onSmall[:])
			slices.Sort(onLarge[:])
			b.ReportMetric(onLarge[20]*1000, "ms")
			b.ReportMetric(onLarge[20]/onSmall[20], "x-small")
		})
	}
}

func timeAnswer(b *testing.B, command *exec.Cmd) float64 {
	start := time.Now()
	if answer, err := command.Output(); err != nil || len(answer) == 0 {
		b.Fatalf("%s answered %q, %v", command, answer, err)
	}
	return time.Since(start).Seconds()
}

// timeWithPeak returns a command's seconds and its peak of resident MiB.
func timeWithPeak(b *testing.B, command *exec.Cmd) (seconds, peak float64) {
	var complaint bytes.Buffer
	command.Stderr = &complaint
	start, ended := time.Now(), make(chan error)
	logtest.Must(0, command.Start())
	go func() { ended <- command.Wait() }()
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-tick:
			peak = max(peak, testkit.PeakMiB(command.Process.Pid))
		case err := <-ended:
			if err != nil {
				b.Fatalf("%s: %v: %s", command, err, &complaint)
			}
			return time.Since(start).Seconds(), peak
		}
	}
}

// bareScan returns the seconds that reading and decoding every event takes.
func bareScan(b *testing.B, store *eventstore.Store) float64 {
	start := time.Now()
	for record, err := range store.Select(b.Context(), "ORDER BY seq") {
		var data any
		logtest.Must(0, json.Unmarshal(logtest.Must(record, err).Data, &data))
	}
	return time.Since(start).Seconds()
}
