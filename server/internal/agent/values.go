package agent

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// The types here check themselves as they are decoded, so that an error names its line.

// pattern is a regular expression that may be absent.
type pattern struct{ re *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.re, err = regexp.Compile(string(text))
	return err
}

func (p pattern) given() bool { return p.re != nil }

// matches is false for an absent pattern.
func (p pattern) matches(s string) bool { return p.given() && p.re.MatchString(s) }

// admits is true for an absent pattern.
func (p pattern) admits(s string) bool { return !p.given() || p.re.MatchString(s) }

// number returns what the pattern's last group captures in s, or 0.
func (p pattern) number(s string) int {
	n, _ := strconv.ParseUint(p.last(s), 10, 16)
	return int(n)
}

// last returns what the pattern's last group captures in s, or "".
func (p pattern) last(s string) string {
	if groups := p.re.FindStringSubmatch(s); groups != nil {
		return groups[len(groups)-1]
	}
	return ""
}

// whole is a pattern that has to match all of a value.
type whole struct{ pattern }

func (w *whole) UnmarshalText(text []byte) error {
	if err := w.pattern.UnmarshalText(text); err != nil {
		return err
	}
	return w.pattern.UnmarshalText(fmt.Appendf(nil, `^(?s:%s)$`, text))
}

type duration struct{ time.Duration }

func (d *duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil || d.Duration < 0 {
		return fmt.Errorf(`%q is not a duration such as "150ms"`, text)
	}
	return nil
}
