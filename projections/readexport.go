package projections

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"docket/eventstore"
)

// longestLine is far more than any event takes.
const longestLine = 256 << 20

var errNoObject = errors.New("it does not begin with {, and only the format jsonl can be read back")

// ReadExport yields the events of a JSON Lines export.
func ReadExport(export io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		lines := bufio.NewScanner(transform.NewReader(export, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(make([]byte, 64<<10), longestLine)
		lines.Split(scanObjects)
		number := 1
		for ; lines.Scan(); number++ {
			if len(bytes.TrimSpace(lines.Bytes())) == 0 {
				continue
			}
			entry, err := parseLine(lines.Bytes())
			if err != nil {
				yield(entry, notAnEvent(number, err))
				return
			} else if !yield(entry, nil) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, errNoObject) || errors.Is(err, bufio.ErrTooLong) {
			yield(Entry{}, notAnEvent(number, err))
		} else if err != nil {
			yield(Entry{}, err)
		}
	}
}

func notAnEvent(line int, why error) error {
	return fmt.Errorf("line %d is not an event as `docket export` writes them, one JSON object to a line: %w", line, why)
}

// scanObjects is bufio.ScanLines, but does not look for the end of a line that cannot be an event.
func scanObjects(data []byte, atEOF bool) (advance int, line []byte, _ error) {
	if start := bytes.TrimLeft(data, " \t\r"); len(start) > 0 && start[0] != '{' && start[0] != '\n' {
		return 0, nil, errNoObject
	}
	return bufio.ScanLines(data, atEOF)
}

func parseLine(line []byte) (entry Entry, _ error) {
	switch err := json.Unmarshal(line, &entry); {
	case err != nil:
		return entry, err
	case entry.Type != eventstore.Withheld && (entry.Stream == "" || entry.Type == "" || entry.Version < 1):
		return entry, errors.New("it lacks a stream, type or version")
	case !entry.Time.Equal(entry.Time.Truncate(time.Microsecond)):
		return entry, errors.New("its time is finer than the log's")
	}
	return entry, checkFields(line)
}

var entryFields = strings.Fields("origin seq stream version type time session repo remotes agent model user login key data hash proof")

// checkFields refuses what encoding/json passes over, and another reader of the file
// would show: a field that is unknown, in another letter case, or there twice.
func checkFields(line []byte) error {
	object, seen := json.NewDecoder(bytes.NewReader(line)), make([]bool, len(entryFields))
	_, err := object.Token()
	for err == nil && object.More() {
		token, _ := object.Token() // the line is known to be JSON
		name, _ := token.(string)
		i := slices.Index(entryFields, name)
		if i < 0 || seen[i] {
			return fmt.Errorf("the field %.40q was added", name)
		}
		seen[i], err = true, object.Decode(new(json.RawMessage))
	}
	return err
}
