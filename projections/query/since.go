package query

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/domain"
)

// ParseSince reads a moment as people type it: "2h", "3 days ago", "yesterday",
// or a date with or without a time, in now's time zone unless it names one.
func ParseSince(text string, now time.Time) (time.Time, error) {
	text = strings.Join(strings.Fields(text), " ")
	short := strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(text), " ", ""), "ago")
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	if days, ok := map[string]int{"today": 0, "yesterday": 1}[short]; ok {
		return midnight.AddDate(0, 0, -days), nil
	} else if span, ok := parseSpan(short); ok {
		return now.Add(-span), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1), now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, domain.Refuse("bad-time", "%q is not a time. Write 30m, 2h, 3d, 2w, today, yesterday, 2026-05-31 or 2026-05-31 14:00.", text)
}

// ParseUntil is ParseSince for the end of a period, which takes in all of a day that is named without a time.
func ParseUntil(text string, now time.Time) (time.Time, error) {
	at, err := ParseSince(text, now)
	day := strings.ToLower(strings.TrimSpace(text))
	if _, notDate := time.Parse(time.DateOnly, day); notDate == nil || day == "today" || day == "yesterday" {
		at = at.AddDate(0, 0, 1)
	}
	return at, err
}

func parseSpan(text string) (time.Duration, bool) {
	parts := regexp.MustCompile(`^(\d{1,4})\.?(m|min|minute|h|hour|d|day|w|week)s?\.?$`).FindStringSubmatch(text)
	if span, err := time.ParseDuration(text); err == nil || parts == nil {
		return span, err == nil && span >= 0
	}
	count, _ := strconv.Atoi(parts[1])
	unit := map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}[parts[2][0]]
	return time.Duration(count) * unit, true
}
