package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

type span struct{ least, most int64 }

// counts has the range of each number for which [anyCount] would admit nonsense.
var (
	anyCount = span{1, 1 << 30}
	counts   = map[string]span{
		"injection.enter_retries": {0, 10},
		"limits.frame_bytes":      {64 << 10, 1 << 30},
		"limits.cols":             {20, 10_000},
		"limits.rows":             {5, 10_000},
		"limits.scrollback":       {0, 1_000_000},
	}
)

// optionalWaits are the durations that "0s" switches off. The others are deadlines and periods.
var optionalWaits = []string{"holds.typing", "holds.settling", "holds.gone", "injection.key_hold", "history.keep", "notify.long_turn"}

// fields points to every setting, by its dotted key.
func (s *Settings) fields() map[string]any {
	fields := map[string]any{}
	for heading, table := range reflect.ValueOf(s).Elem().Fields() {
		for name, value := range table.Fields() {
			fields[heading.Tag.Get("toml")+"."+name.Tag.Get("toml")] = value.Addr().Interface()
		}
	}
	return fields
}

// assign sets a field. Its error continues a sentence that begins with the key.
func assign(key string, field, value any) error {
	text, _ := value.(string)
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))

	switch field := field.(type) {
	case *Duration:
		d, err := ParseDuration(text)
		switch {
		case err != nil:
			return errors.New(`must be a duration in quotes, such as "500ms", "4s" or "1h30m"`)
		case d < 0:
			return errors.New("cannot be negative")
		case d < time.Millisecond && !slices.Contains(optionalWaits, key):
			return errors.New(`must be at least "1ms"`)
		}
		field.Duration = d
	case *int:
		allowed, special := counts[key]
		if !special {
			allowed = anyCount
		}
		n, ok := value.(int64)
		if !ok || n < allowed.least || n > allowed.most {
			return fmt.Errorf("must be a whole number from %d to %d, without quotes", allowed.least, allowed.most)
		}
		*field = int(n)
	case *bool:
		on, ok := value.(bool)
		if !ok {
			return errors.New("must be true or false, without quotes")
		}
		*field = on
	case *[]string:
		var ok bool
		if *field, ok = command(value); !ok {
			return errors.New(`must list a program and its arguments, such as ["notify-me", "--loud"]; no shell reads it`)
		}
	case *Folders:
		var ok bool
		if *field, ok = folders(value); !ok {
			return errors.New(`must list folders by their full paths, such as ["~/work/client", "/srv/private"]`)
		}
	case *QuestionPolicy:
		if *field = QuestionPolicy(text); !slices.Contains([]QuestionPolicy{AnswerAsker, AnswerAny, AnswerNone}, *field) {
			return fmt.Errorf("must be %q, %q or %q", AnswerAsker, AnswerAny, AnswerNone)
		}
	}
	return nil
}

func texts(value any) (words []string, ok bool) {
	list, ok := value.([]any)
	for _, item := range list {
		word, isText := item.(string)
		words, ok = append(words, word), ok && isText
	}
	return words, ok
}

func command(value any) ([]string, bool) {
	words, ok := texts(value)
	return words, ok && (words == nil || strings.TrimSpace(words[0]) != "")
}

func folders(value any) (Folders, bool) {
	paths, ok := texts(value)
	for i, path := range paths {
		paths[i] = strings.TrimSpace(path)
		ok = ok && (strings.HasPrefix(paths[i], "/") || strings.HasPrefix(paths[i]+"/", "~/"))
	}
	return paths, ok
}

// A conflict is a setting that has to be less than another, and is not.
type conflict struct{ key, than string }

func (s *Settings) conflicts() (found []conflict) {
	if s.Link.Heartbeat.Duration >= s.Link.NoReport.Duration {
		found = append(found, conflict{"link.heartbeat", "link.no_report"})
	}
	if s.Link.Heartbeat.Duration >= s.Link.Away.Duration {
		found = append(found, conflict{"link.heartbeat", "link.away"})
	}
	if s.Limits.BodyBytes >= s.Limits.FrameBytes {
		found = append(found, conflict{"limits.body_bytes", "limits.frame_bytes"})
	}
	return found
}

// ParseDuration is [time.ParseDuration] with whole days as well, as in "30d".
func ParseDuration(text string) (time.Duration, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	return time.ParseDuration(text)
}
