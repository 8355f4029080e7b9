package cli

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"wilco/server/internal/team"
)

// plan shows all that a file would have happen, with nothing cut or hidden.
func (p *printer) plan(report *teamReport) {
	field := func(name, value string) { p.line(faint.of(fmt.Sprintf("  %-8s", name)), plain.of(spelledOut(value))) }
	p.line(bold.of(spelledOut(report.File)))
	for _, m := range report.Members {
		p.line()
		p.line(bold.of(spelledOut(m.Name)+":"), cyan.of(string(m.Action)), yellow.of(m.Note))
		field("agent", m.Agent)
		if len(m.Args) > 0 {
			var quoted []string
			for _, arg := range m.Args {
				quoted = append(quoted, strconv.Quote(arg))
			}
			field("args", strings.Join(quoted, " "))
		}
		field("folder", m.Folder)
		if m.Worktree != "" {
			field("worktree", m.Worktree)
		}
		name := "prompt"
		for line := range strings.Lines(m.Prompt) {
			field(name, "│ "+strings.TrimSuffix(line, "\n")) // The bar keeps it from passing for the rest of the plan.
			name = ""
		}
	}
	p.line()
}

// spelledOut shows the characters that a model reads and a person would not see.
func spelledOut(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII && (!unicode.IsGraphic(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)) {
			fmt.Fprintf(&out, "<%U>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (p *printer) outcome(report *teamReport) {
	done := map[team.Action]string{team.Start: "started", team.Replace: "started", team.Resume: "resumed", team.Leave: "is running"}
	for _, m := range report.Members {
		switch {
		case m.Error != "":
			p.line(bold.of(m.Name+":"), red.of(m.Error))
			continue
		case m.Note != "" && m.Action == team.Leave:
			p.line(bold.of(m.Pane), plain.of("was left as it is."), yellow.of(m.Note))
		default:
			p.line(bold.of(m.Pane), plain.of(done[m.Action]+" in "+m.Folder+"."), yellow.of(m.Note))
		}
		if m.Message != "" {
			p.linef("  Its first prompt is %s.", m.Message)
		}
	}
}
