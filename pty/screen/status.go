package screen

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Status is a record of the Program Status Protocol, OSC 7501.
type Status struct {
	State   string // idle, working, blocked, done or error
	Kind    string // what a blocked program needs: permission, question or auth
	ID      string // a path such as startup/trust; empty for the program as a whole
	App     string
	Message string
}

const (
	maxReport   = 4096
	maxStatuses = 64
)

// Status returns what the program says of itself as a whole, unless a part of
// it has said since that it is blocked. If only parts have spoken it returns
// the latest, and if nothing has, the zero Status.
func (s *Screen) Status() Status {
	for _, status := range slices.Backward(s.statuses) {
		if status.ID == "" || status.State == "blocked" {
			return status
		}
	}
	if n := len(s.statuses); n > 0 {
		return s.statuses[n-1]
	}
	return Status{}
}

// report handles the body of an OSC 7501, and reports whether it was a record.
func (s *Screen) report(body []byte) bool {
	if string(body) == "?" {
		s.reply("\x1b]7501;?" + st)
		return false
	}
	if len(body) > maxReport {
		return false
	}
	status, ok := s.parseReport(body)
	if !ok {
		return false
	}
	clears := status.State == "clear"
	s.statuses = slices.DeleteFunc(s.statuses, func(old Status) bool {
		return old.ID == status.ID || clears && (status.ID == "" || strings.HasPrefix(old.ID, status.ID+"/"))
	})
	if clears {
		return true
	}
	if len(s.statuses) == maxStatuses {
		oldestPart := slices.IndexFunc(s.statuses, func(old Status) bool { return old.ID != "" })
		s.statuses = slices.Delete(s.statuses, oldestPart, oldestPart+1)
	}
	s.statuses = append(s.statuses, status)
	return true
}

func (s *Screen) parseReport(body []byte) (Status, bool) {
	status, ok := s.reports[string(body)]
	if ok {
		return status, true
	}
	report := string(body)
	if status, ok = parseStatus(report); ok {
		if s.reports == nil || len(s.reports) == maxStatuses {
			s.reports = map[string]Status{}
		}
		s.reports[report] = status
	}
	return status, ok
}

func parseStatus(body string) (status Status, ok bool) {
	for pair := range strings.SplitSeq(body, ":") {
		key, value, _ := strings.Cut(pair, "=")
		switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
		case "state":
			status.State = value
		case "kind":
			status.Kind = value
		case "id":
			status.ID = value
		case "app":
			status.App = value
		case "msg":
			text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
			status.Message = string(text)
			if err != nil || !utf8.Valid(text) || strings.ContainsFunc(status.Message, unicode.IsControl) {
				return Status{}, false
			}
		}
	}
	switch status.State {
	case "blocked":
		return status, true
	case "idle", "working", "done", "error", "clear":
		status.Kind = ""
		return status, true
	}
	return Status{}, false
}

// appendReport appends the sequence that reports s.
func (s Status) appendReport(dst []byte) []byte {
	dst = append(dst, "\x1b]7501;state="+s.State...)
	message := base64.StdEncoding.EncodeToString([]byte(s.Message))
	for _, pair := range [][2]string{{"kind", s.Kind}, {"id", s.ID}, {"app", s.App}, {"msg", message}} {
		if pair[1] != "" {
			dst = fmt.Appendf(dst, ":%s=%s", pair[0], pair[1])
		}
	}
	return append(dst, st...)
}
