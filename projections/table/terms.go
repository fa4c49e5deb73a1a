package table

import (
	"encoding/json"
	"hash/fnv"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/journal"
	"docket/domain/lineage"
	"docket/eventstore"
	"docket/projections"
)

// An event is found by its terms: the words of its text, and a label for each
// fact that a filter can name. They are worked out here rather than by a
// database, so that SQLite and PostgreSQL give the same answers.
const (
	// maxWord is how many bytes of a word count.
	maxWord = 64
	// maxTermBytes keeps an event's terms within what PostgreSQL indexes.
	maxTermBytes = 400_000
)

// label returns the term for a fact. No word has an underscore.
func label(kind, value string) string {
	sum := fnv.New64a()
	sum.Write([]byte(value))
	return kind + "_" + strconv.FormatUint(sum.Sum64(), 36)
}

// RepoLabel returns the term of the events in the working tree at folder.
func RepoLabel(folder string) string { return label("r", folder) }

// RemoteLabel returns the term of the events in any clone that has a remote of that name.
func RemoteLabel(name string) string { return label("n", name) }

// FileLabel returns the term of the journal's steps that changed a file.
func FileLabel(path domain.Path) string { return label("f", string(path)) }

// PrintLabel is the term of the events that hold the print of a commit.
const PrintLabel = "p_"

// SessionLabel returns the term of a session's events.
func SessionLabel(id string) string { return label("s", id) }

// StreamLabel returns the term of a stream's events, given its name or the id at the end of that.
func StreamLabel(name string) string { return label("m", name[strings.LastIndexByte(name, '/')+1:]) }

// TypeLabel returns the term of the events of a type.
func TypeLabel(name string) string { return label("t", name) }

// RequestLabel returns the term of the events that name a request. It leaves
// out the kind of forge, which a URL does not always tell.
func RequestLabel(ref change.Ref) string {
	return label("q", strings.ToLower(ref.Repo.String())+"/"+strconv.Itoa(ref.Number))
}

// Terms returns the terms of each event, using every processor.
func Terms(page []eventstore.Record) [][]string {
	terms := make([][]string, len(page))
	var workers sync.WaitGroup
	for first, count := 0, runtime.GOMAXPROCS(0); first < min(count, len(page)); first++ {
		workers.Go(func() {
			set := termSet{seen: map[string]bool{}, typeLabels: map[string]string{}}
			for i := first; i < len(page); i += count {
				terms[i] = set.of(page[i])
			}
		})
	}
	workers.Wait()
	return terms
}

// termSet gathers one event's terms, each once.
type termSet struct {
	terms []string
	seen  map[string]bool
	size  int
	// labelled is the last event, whose labels the next one mostly shares.
	labelled    eventstore.Record
	scopeLabels []string
	typeLabels  map[string]string
}

func (s *termSet) labels(r eventstore.Record) []string {
	if s.scopeLabels == nil || r.Scope != s.labelled.Scope || r.Stream != s.labelled.Stream {
		s.labelled, s.scopeLabels = r, append(s.scopeLabels[:0], "", RepoLabel(r.Repo), SessionLabel(r.Session), StreamLabel(r.Stream))
		for _, name := range slices.Compact(slices.Sorted(slices.Values(r.Names()))) {
			s.scopeLabels = append(s.scopeLabels, RemoteLabel(name))
		}
	}
	if s.typeLabels[r.Type] == "" {
		s.typeLabels[r.Type] = TypeLabel(r.Type)
	}
	s.scopeLabels[0] = s.typeLabels[r.Type]
	return s.scopeLabels
}

func (s *termSet) of(r eventstore.Record) []string {
	clear(s.seen)
	s.terms, s.size = append(s.terms[:0], s.labels(r)...), 0
	EachWord(r.Type, s.add)
	if r.Version == 1 { // Once for each stream is enough to find them by.
		s.walk(reflect.ValueOf([]string{r.Agent, r.Model, r.User, r.Login}))
	}
	entry := projections.Entry{Record: r}.Decoded()
	var content any = entry.Event()
	if content == nil {
		_ = json.Unmarshal(r.Data, &content) // what is not JSON has no words
	}
	s.walk(reflect.ValueOf(content))
	if entry.Event() != nil {
		EachWord(entry.Summary(), s.addShown)
	}
	return slices.Clone(s.terms)
}

func (s *termSet) add(term string) {
	if !s.seen[term] && s.size < maxTermBytes {
		s.seen[term], s.size, s.terms = true, s.size+len(term)+4, append(s.terms, term)
	}
}

// addShown adds a word of the summary, unless it is a short id, which finds the long one.
func (s *termSet) addShown(word string) {
	if len(word) != 10 || strings.Trim(word, "0123456789abcdef") != "" {
		s.add(word)
	}
}

func (s *termSet) walk(v reflect.Value) {
	//exhaustive:ignore // Other kinds hold no words.
	switch v.Kind() {
	case reflect.String:
		EachWord(v.String(), s.add)
	case reflect.Pointer, reflect.Interface:
		s.walk(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			s.walk(v.Index(i))
		}
	case reflect.Map:
		// In order, so that the limit always cuts off the same terms.
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			s.walk(v.MapIndex(key))
		}
	case reflect.Struct:
		switch v.Type() {
		case reflect.TypeFor[change.Ref]():
			ref := v.Interface().(change.Ref)
			s.add(RequestLabel(ref))
			s.add(strconv.Itoa(ref.Number))
		case reflect.TypeFor[lineage.Print]():
			s.add(PrintLabel)
		case reflect.TypeFor[journal.Change]():
			s.add(FileLabel(v.Interface().(journal.Change).Path))
		}
		for _, i := range searchedFields(v.Type()) {
			s.walk(v.Field(i))
		}
	}
}

var fieldsByType sync.Map

// searchedFields leaves out fingerprints and the like. Nobody looks for them,
// and terms that occur only once cost the most to index.
func searchedFields(t reflect.Type) []int {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]int)
	}
	var fields []int
	for field := range t.Fields() {
		if field.IsExported() && !slices.Contains([]string{"Disk", "Index", "Base", "Process", "Birth", "Heading"}, field.Name) {
			fields = append(fields, field.Index[0])
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// EachWord calls found with every run of letters and digits, in lower case. In
// scripts that are written without spaces, each character is a word.
func EachWord(text string, found func(string)) {
	start := 0
	end := func(at, next int) {
		if word := strings.ToLower(text[start:at]); len(word) > maxWord {
			found(strings.ToValidUTF8(word[:maxWord], ""))
		} else if word != "" {
			found(word)
		}
		start = next
	}
	for i, r := range text {
		if r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			end(i, i)
			end(i+utf8.RuneLen(r), i+utf8.RuneLen(r))
		} else if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < utf8.RuneSelf || !unicode.IsMark(r)) {
			_, size := utf8.DecodeRuneInString(text[i:])
			end(i, i+size)
		}
	}
	end(len(text), len(text))
}
