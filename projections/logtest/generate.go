package logtest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"docket/eventstore"
)

// Pace is the time between generated events, which makes 1,440 a day.
const Pace = time.Minute

// Generate adds count events that end at the given time. They are recorded
// sessions over and over, each with ids, commits, a request, file names and
// messages of its own, in twenty repositories. It returns the last whole PR flow
// session's events, without their sequence numbers.
func Generate(store *eventstore.Store, count int, end time.Time) (lastFlow []eventstore.Record) {
	names := []string{"prflow-merge", "herald-own-words", "guard-undo", "herald-request", "watch-merge", "herald-own-words", "guard-undo"}
	var recordings [][]eventstore.Record
	for _, name := range names {
		recordings = append(recordings, Recording(name))
	}
	v := variations{
		varying: regexp.MustCompile(`\b[0-9a-f]{40}\b|\b[0-9a-f]{16}\b|\b[0-9a-f-]{36}\b|\b(run|proposal|plan|command|process)-[a-z2-7]{10}\b|project-\d+|\w+\.txt|Add \w+`),
		words:   rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 20_000),
	}
	var batch []eventstore.Record
	for n, made := 0, 0; made < count; n++ {
		session := v.session(recordings[n%len(names)], n)
		if len(session) > count-made {
			session = session[:count-made]
		} else if n%len(names) == 0 {
			lastFlow = session
		}
		for i := range session {
			made++
			session[i].Time = end.Add(time.Duration(made-count) * Pace).UTC().Truncate(time.Microsecond)
		}
		batch = append(batch, session...)
		if len(batch) > 20_000 || made == count {
			Add(store, batch...)
			batch = nil
		}
	}
	return lastFlow
}

type variations struct {
	varying *regexp.Regexp
	words   *rand.Zipf
	// pieces holds each recorded text cut at the parts that vary.
	pieces map[string][]string
}

func (v *variations) session(recording []eventstore.Record, n int) (session []eventstore.Record) {
	chosen := map[string]string{}
	vary := func(text string) string {
		var varied strings.Builder
		for i, piece := range v.cut(text) {
			if i%2 == 1 {
				if chosen[piece] == "" {
					chosen[piece] = v.another(piece, n)
				}
				piece = chosen[piece]
			}
			varied.WriteString(piece)
		}
		return varied.String()
	}
	for _, r := range recording {
		r.Stream, r.Session, r.Data = vary(r.Stream), vary(r.Session), []byte(vary(string(r.Data)))
		r.Repo, r.Key = fmt.Sprintf("/home/author/project-%d", n%20), ""
		session = append(session, r)
	}
	return session
}

func (v *variations) cut(text string) []string {
	if v.pieces == nil {
		v.pieces = map[string][]string{}
	}
	if v.pieces[text] == nil {
		v.pieces[text] = strings.Split(v.varying.ReplaceAllString(text, "\x00$0\x00"), "\x00")
	}
	return v.pieces[text]
}

func (v *variations) another(like string, n int) string {
	sum := sha256.Sum256(fmt.Append(nil, like, n))
	digits := hex.EncodeToString(sum[:])
	word := func() string { return fmt.Sprint("word", v.words.Uint64()) }
	switch kind, _, _ := strings.Cut(like, "-"); {
	case kind == "project":
		return fmt.Sprint("project-", n)
	case strings.HasSuffix(like, ".txt"):
		return word() + "/" + word() + ".go"
	case strings.HasPrefix(like, "Add "):
		return strings.Join([]string{"Add", word(), word(), "to", word(), word()}, " ")
	case len(like) == len(kind)+11:
		return kind + "-" + digits[:10]
	}
	return digits[:len(like)]
}
