package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/domain"
	"docket/domain/herald"
	"docket/domain/lineage"
	"docket/domain/step"
	"docket/eventstore"
	"docket/forge/local/git"
	"docket/projections/logtest"
)

// importHistory adds commits that each change a few lines in two files, one a minute until now.
// There is a file for every twenty commits.
func (s *sample) importHistory(count int) {
	reader, writer := io.Pipe()
	go func() {
		random, files, stream := rand.New(rand.NewPCG(1, 2)), make([][]string, count/20), bufio.NewWriter(writer)
		for n := range count {
			fmt.Fprintf(stream, "commit refs/heads/history\ncommitter A <a@example.com> %d +0000\ndata <<.\nChange %d\n.\n", time.Now().Unix()-int64(60*(count-n)), n)
			for range 2 {
				i := random.IntN(len(files))
				for range 5 {
					files[i] = slices.Insert(files[i], random.IntN(len(files[i])+1), fmt.Sprintf("\tvalue%d := compute(%d)\n", n, random.Int()))
				}
				fmt.Fprintf(stream, "M 644 inline package%d/file%d.go\ndata <<.\n%s.\n", i%(len(files)/20), i, strings.Join(files[i], ""))
			}
		}
		writer.CloseWithError(stream.Flush())
	}()
	importing := s.Command("git", "fast-import", "--quiet")
	importing.Stdin = reader
	s.Run(importing)
	s.Repo.Git("switch", "history")
}

// approve records a Herald run for a third of the commits, and for what another third were rebased from.
func (s *sample) approve(prints []lineage.Print) {
	var records []eventstore.Record
	for n, p := range prints {
		if n%3 == 0 {
			continue
		} else if n%3 == 1 {
			p.Commit = fmt.Sprintf("%040x", rand.Uint64())
		}
		at := step.Position{Proposal: fmt.Sprint("proposal-", n)}
		for version, event := range []domain.Event{
			herald.Started{Mode: herald.CommitMode}, herald.Proposed{ID: at.Proposal, Steps: step.Commits([]step.Commit{{Message: "Change", Files: make([]step.File, 2)}})},
			herald.Replied{Proposal: at.Proposal, Text: "yes"}, herald.Approved{Proposal: at.Proposal, Words: "yes", Judge: herald.ByRule},
			step.Attempted{Position: at}, step.Built{Position: at, Commit: p.Commit},
			step.Finished{Position: at, Outcome: step.Done, Commit: p.Commit, Prints: []lineage.Print{p}}, herald.Ended{Outcome: herald.Completed},
		} {
			records = append(records, eventstore.Record{
				Stream: fmt.Sprint("herald/run-", n), Version: int64(version + 1), Type: event.Type(), Data: logtest.Must(json.Marshal(event)),
				Time: time.Now().Add(time.Duration(n-len(prints)) * time.Minute), Scope: eventstore.Scope{Repo: s.Repo.Dir},
			})
		}
	}
	logtest.Add(s.Store(), records...)
}

func median(b *testing.B, rounds int, commands ...func() *exec.Cmd) (seconds []float64) {
	times := make([][]float64, len(commands))
	for range rounds {
		for i, command := range commands {
			start, run := time.Now(), command()
			_ = run.Run() // A line without a record is an answer too.
			if run.ProcessState.ExitCode() > 1 {
				b.Fatalf("%s: %s", run, run.ProcessState)
			}
			times[i] = append(times[i], time.Since(start).Seconds())
		}
	}
	for _, all := range times {
		slices.Sort(all)
		seconds = append(seconds, all[rounds/2])
	}
	return seconds
}

// history is a log and a repository with so many commits.
type history struct {
	*sample
	ids []string
}

func generateHistory(b *testing.B, commits int) history {
	s := &sample{World: testkit.NewWithoutPi(b)}
	logtest.Generate(s.Store(), events, time.Now().Add(-time.Duration(commits)*time.Minute))
	s.importHistory(commits)
	ids := strings.Fields(s.Repo.Git("rev-list", "--reverse", "HEAD"))
	s.approve(logtest.Must((&git.Repo{Top: s.Repo.Dir}).Prints(b.Context(), ids...)))
	s.Docket("rebuild")
	return history{s, ids}
}

func (h history) command(line string) func() *exec.Cmd {
	return func() *exec.Cmd { return h.Command(strings.Fields(line)[0], strings.Fields(line)[1:]...) }
}

// BenchmarkHistory generates its logs once, so run it with -benchtime 1x.
func BenchmarkHistory(b *testing.B) { testkit.AtBothSizes(b, measureHistory) }

func measureHistory(b *testing.B, scale int) {
	h, reports := generateHistory(b, 10_000*scale), max(3/scale, 1)
	b.Run("report", func(b *testing.B) {
		afresh := func() *exec.Cmd {
			logtest.Must(h.Store().DB().Exec("DROP TABLE IF EXISTS answers"))
			return h.command("docket report --json HEAD")()
		}
		took := median(b, reports, h.command("git log -p HEAD"), afresh, h.command("docket report --json HEAD"))
		if totals := h.Docket("report", "--json").Stderr; !strings.Contains(totals, fmt.Sprint(len(h.ids)*2/3, " allowed")) {
			b.Fatal(totals)
		}
		b.ReportMetric(took[1], "s")
		b.ReportMetric(took[1]/took[0], "x-git-log")
		b.ReportMetric(took[2]/took[1], "x-first")
	})
	for i, kind := range []string{"users", "rebased", "approved"} {
		b.Run("line-"+kind, func(b *testing.B) {
			first := len(h.ids) * 9 / 10
			hit := strings.Split(h.Repo.Git("grep", "--line-number", fmt.Sprintf("value%d ", first+i)), ":")
			took := median(b, 21, h.command(fmt.Sprintf("git blame -L%[2]s,%[2]s %[1]s", hit[0], hit[1])),
				h.command("docket why "+h.ids[first+2][:10]), h.command("docket why "+hit[0]+":"+hit[1]))
			b.ReportMetric(took[2]*1000, "ms")
			b.ReportMetric(took[2]/(took[0]+took[1]), "x-blame-and-why")
		})
	}
}
