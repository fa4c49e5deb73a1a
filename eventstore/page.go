package eventstore

import (
	"context"
	"iter"
)

// PageBytes is how much event data fills a page, however few events that is.
// A page exceeds it by less than its last event.
const PageBytes = 4 << 20

// Pages cuts a sequence into pages of up to limit events. An error ends it.
func Pages(records iter.Seq2[Record, error], limit int) iter.Seq2[[]Record, error] {
	return func(yield func([]Record, error) bool) {
		var page []Record
		size := 0
		for record, err := range records {
			if err != nil {
				yield(nil, err)
				return
			}
			page, size = append(page, record), size+len(record.Data)
			if len(page) != limit && size < PageBytes {
				continue
			} else if !yield(page, nil) {
				return
			}
			page, size = nil, 0
		}
		if len(page) > 0 {
			yield(page, nil)
		}
	}
}

// Page returns up to limit events after the given sequence number. It returns
// fewer if they are large, so only an empty page is the end of the log.
func (s *Store) Page(ctx context.Context, after int64, limit int) ([]Record, error) {
	return firstPage(s.Select(ctx, "WHERE seq > ? ORDER BY seq", after), limit)
}

func firstPage(records iter.Seq2[Record, error], limit int) ([]Record, error) {
	for page, err := range Pages(records, limit) {
		return page, err
	}
	return nil, nil
}

// full reports whether a page ended at one of its bounds, so that more may follow.
func full(page []Record, limit int) bool {
	size := 0
	for _, record := range page {
		size += len(record.Data)
	}
	return len(page) == limit || size >= PageBytes
}
