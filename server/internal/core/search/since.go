package search

import (
	"errors"
	"strings"
	"time"

	"wilco/server/internal/config"
)

var dateLayouts = []string{"2006-1-2", "2006-1-2 15:04", "2006-1-2 15:04:05", "2006-1-2 15:04Z07:00", "2006-1-2 15:04:05Z07:00"}

// ParseSince reads an age, or a date with or without a time. One that names no zone is in that of now.
func ParseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if age, err := config.ParseDuration(strings.ToLower(text)); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	date := strings.Replace(strings.ToUpper(text), "T", " ", 1)
	for _, layout := range dateLayouts {
		if at, err := time.ParseInLocation(layout, date, now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errors.New("write it like 30m, 2d, 2026-01-31 or 2026-01-31T14:00")
}
