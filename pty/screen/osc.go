package screen

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	maxTitle  = 1024
	maxTitles = 10
	maxLink   = 2048
)

// osc carries out an operating system command, and reports whether viewers
// are to see it.
func (s *Screen) osc(body []byte) bool {
	// To a viewer a C1 control would end the string and start something else.
	if !utf8.Valid(body) || bytes.ContainsFunc(body, unicode.IsControl) {
		return false
	}
	code, arg, _ := bytes.Cut(body, []byte(";"))
	switch string(code) {
	case "0", "2":
		s.setTitle(arg)
	case "8":
		s.setLink(arg)
	case "4", "10", "11", "12":
		s.setColors(string(code), arg)
		return false
	case "104", "110", "111", "112":
		s.resetColors(string(code), string(arg))
	case "7501":
		return s.report(arg)
	case "52": // the clipboard may be written, but never read
		return !bytes.HasSuffix(arg, []byte("?"))
	case "1", "7", "9", "133", "633", "777":
		// Icon name, folder, progress, shell marks and notifications are a viewer's affair.
	default:
		return false
	}
	return true
}

func (s *Screen) setTitle(title []byte) {
	end := min(len(title), maxTitle)
	for end < len(title) && !utf8.RuneStart(title[end]) {
		end--
	}
	s.title = append(s.title[:0], title[:end]...)
}

// stackTitle pushes or pops the title. Viewers are told the outcome, since one
// that joined late has no stack to pop.
func (s *Screen) stackTitle(p *params) {
	const push, pop, iconOnly = 22, 23, 1
	switch n := len(s.titles); {
	case p.get(1, 0) == iconOnly:
	case p.values[0] == push && n == maxTitles:
		dropped := s.titles[0]
		s.titles = append(slices.Delete(s.titles, 0, 1), append(dropped[:0], s.title...))
	case p.values[0] == push:
		s.titles = slices.Grow(s.titles, 1)[:n+1]
		s.titles[n] = append(s.titles[n][:0], s.title...)
	case p.values[0] == pop && n > 0:
		s.title, s.titles = append(s.title[:0], s.titles[n-1]...), s.titles[:n-1]
		s.instead = s.appendTitle(s.instead)
	}
}

func (s *Screen) appendTitle(dst []byte) []byte {
	return append(append(append(dst, "\x1b]2;"...), s.title...), st...)
}

// setLink takes "params;URI". An empty URI ends the link.
func (s *Screen) setLink(link []byte) {
	s.pen.link = 0
	if _, uri, _ := bytes.Cut(link, []byte(";")); len(uri) > 0 && len(link) <= maxLink {
		s.pen.link = s.intern(&s.links, link, Cell.link)
	}
}
