package keys

import (
	"testing"

	"wilco/pty/screen"
)

func TestSpell(t *testing.T) {
	modes := []screen.Modes{{}, {AppCursor: true, ModifyOtherKeys: 2}, {KittyFlags: 7}, {KittyFlags: 15}}
	// An empty spelling is a refusal.
	for name, want := range map[string][4]string{
		"enter":       {"\r", "\r", "\r", "\x1b[13u"},
		"tab":         {"\t", "\t", "\t", "\x1b[9u"},
		"backspace":   {"\x7f", "\x7f", "\x7f", "\x1b[127u"},
		"esc":         {"\x1b", "\x1b", "\x1b[27u", "\x1b[27u"},
		"é":           {"é", "é", "é", "\x1b[233u"},
		"ctrl+s":      {"\x13", "\x13", "\x1b[115;5u", "\x1b[115;5u"},
		"Ctrl + S":    {"\x13", "\x13", "\x1b[115;5u", "\x1b[115;5u"},
		"alt++":       {"\x1b+", "\x1b+", "\x1b[43;3u", "\x1b[43;3u"},
		"shift+a":     {"A", "A", "A", "\x1b[97;2u"},
		"shift+tab":   {"\x1b[Z", "\x1b[Z", "\x1b[9;2u", "\x1b[9;2u"},
		"shift+enter": {"", "\x1b[27;2;13~", "\x1b[13;2u", "\x1b[13;2u"},
		"up":          {"\x1b[A", "\x1bOA", "\x1b[A", "\x1b[A"},
		"ctrl+end":    {"\x1b[1;5F", "\x1b[1;5F", "\x1b[1;5F", "\x1b[1;5F"},
		"delete":      {"\x1b[3~", "\x1b[3~", "\x1b[3~", "\x1b[3~"},
		"f3":          {"\x1bOR", "\x1bOR", "\x1b[13~", "\x1b[13~"},
		"ctrl+f1":     {"\x1b[1;5P", "\x1b[1;5P", "\x1b[1;5P", "\x1b[1;5P"},
		"f9":          {"\x1b[20~", "\x1b[20~", "\x1b[20~", "\x1b[20~"},
		"entre":       {},
		"ctrl+":       {},
		"":            {},
	} {
		for i, m := range modes {
			if got, err := Spell(name, m); got != want[i] || (err != nil) != (want[i] == "") {
				t.Errorf("%q in mode %d: got %q, %v; want %q", name, i, got, err, want[i])
			}
		}
	}
}
