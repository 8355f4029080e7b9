package keys

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var examples = map[Kind][]string{
	Text: {
		"a", "1", " ", "é", "語", "🙂", "\n", "\x1b\r", "\x1bOp",
		"\x1b[97u", "\x1b[97;1:2u", "\x1b[97:65;2u", "\x1b[97;65u", "\x1b[1089::99u", "\x1b[97;3;229u",
		"\x1b[13;2u", "\x1b[57400;129u", "\x1b[27;2;13~",
	},
	Paste:     {"\x1b[200~\x1b[201~", "\x1b[200~a\r\x03\x1d\x1b[I\x1b[200~語\x1b[201~"},
	Enter:     {"\r", "\x1bOM", "\x1b[13u", "\x1b[13;1:1u", "\x1b[13;129u", "\x1b[57414u"},
	Escape:    {"\x1b[27u", "\x1b[27;1:1u", "\x1b[27;65u"},
	Interrupt: {"\x03", "\x1b[99;5u", "\x1b[99;5:2u", "\x1b[99;133u", "\x1b[1089::99;5u", "\x1b[27;5;99~"},
	Suspend:   {"\x1a", "\x1b[122;5u", "\x1b[122;69:1u", "\x1b[1103::122;5u", "\x1b[27;5;122~"},
	Detach:    {"\x1d", "\x1b[93;5u", "\x1b[93;69:1u", "\x1b[1098::93;5u", "\x1b[27;5;93~"},
	Other: {
		"\t", "\x7f", "\x00", "\x15", "\x1bb", "\x1bé", "\x1b\x7f", "\x1b[A", "\x1bOA", "\x1bOR", "\x1b[1;5C",
		"\x1b[1;2R", "\x1b[3~", "\x1b[Z", "\x1b[127u", "\x1b[99;6u", "\x1b[115;5u", "\x1b[57376u",
	},
	Silent: {
		"\x1b[97;1:3u", "\x1b[13;1:3u", "\x1b[99;5:3u", "\x1b[93;5:3u", "\x1b[1;1:3A", "\x1b[3;1:3~",
		"\x1b[57441;2u", "\x1b[57442;5u", "\x1b[57358u",
	},
	Mouse: {"\x1b[<35;10;5M", "\x1b[<0;1;1m", "\x1b[<64;200;50M", "\x1b[M !!", "\x1b[M#\xc3\xff", "\x1b[32;1;1M"},
	Focus: {"\x1b[I", "\x1b[O"},
	Dark:  {"\x1b[?997;1n"},
	Light: {"\x1b[?997;2n"},
	Reply: {
		"\x1b[?1;2c", "\x1b[>0;276;0c", "\x1b[1;1R", "\x1b[12;5R", "\x1b[?1;2R", "\x1b[0n", "\x1b[?0u",
		"\x1b[?2026;2$y", "\x1b[4;2$y", "\x1b[4;480;800t", "\x1bP>|xterm.js(6.0.0)\x1b\\", "\x1bP1$r0m\x1b\\",
		"\x1b]11;rgb:0000/0000/0000\x1b\\", "\x1b]4;1;rgb:cd/00/00\a", "\x1b_Gi=1;OK\x1b\\",
	},
	Broken: {"\x1b[201~"},
}

type token struct {
	kind Kind
	text string
}

// scanReads returns the tokens of some reads and of the silence after them.
func scanReads(reads ...[]byte) (tokens []token) {
	var s Scanner
	for _, read := range reads {
		s.Feed(read)
		for t, ok := s.Next(); ok; t, ok = s.Next() {
			tokens = append(tokens, token{t.Kind, string(t.Bytes)})
		}
	}
	if t, ok := s.Expire(); ok {
		tokens = append(tokens, token{t.Kind, string(t.Bytes)})
	}
	return tokens
}

func allExamples() (all []token) {
	for kind, texts := range examples {
		for _, text := range texts {
			all = append(all, token{kind, text})
		}
	}
	return all
}

func checkEverySplit(t *testing.T, input string, want ...token) {
	t.Helper()
	for i := range len(input) {
		if got := scanReads([]byte(input[:i]), []byte(input[i:])); !slices.Equal(got, want) {
			t.Fatalf("%q then %q:\n got %q\nwant %q", input[:i], input[i:], got, want)
		}
	}
}

func TestAnyTwoTokensMergedOrSplit(t *testing.T) {
	all := allExamples()
	for _, first := range all {
		for _, second := range all {
			checkEverySplit(t, first.text+second.text, first, second)
		}
	}
}

func TestSequencesThatGoNoFurther(t *testing.T) {
	for input, want := range map[string][]token{
		"\x1b":               {{Escape, "\x1b"}},
		"\x1b\x1b":           {{Escape, "\x1b"}, {Escape, "\x1b"}},
		"\x1b\x1b[I":         {{Escape, "\x1b"}, {Focus, "\x1b[I"}},
		"\x1b\x03":           {{Escape, "\x1b"}, {Interrupt, "\x03"}},
		"\x1b[":              {{Other, "\x1b["}},
		"\x1b]a":             {{Other, "\x1b]"}, {Text, "a"}},
		"\x1bO\r":            {{Other, "\x1bO"}, {Enter, "\r"}},
		"\x1b[<35;1":         {{Broken, "\x1b[<35;1"}},
		"\x1b[1;\x03":        {{Broken, "\x1b[1;"}, {Interrupt, "\x03"}},
		"\x1b[M \x03":        {{Broken, "\x1b[M "}, {Interrupt, "\x03"}},
		"\x1b]11;rgb\x1b[A":  {{Broken, "\x1b]11;rgb"}, {Other, "\x1b[A"}},
		"\xe9\r":             {{Text, "\xe9"}, {Enter, "\r"}},
		"\x1b[200~ab":        {{Paste, "\x1b[200~ab\x1b[201~"}},
		"\x1b[200~ab\x1b[20": {{Paste, "\x1b[200~ab\x1b[201~"}},
	} {
		checkEverySplit(t, input, want...)
	}
}

func TestPatience(t *testing.T) {
	patience := func(input string) int64 {
		var s Scanner
		s.Feed([]byte(input))
		s.Next()
		return s.Patience().Milliseconds()
	}
	got := []int64{patience("a"), patience("\x1b"), patience("\x1b[1"), patience(PasteStart + "a")}
	if want := []int64{0, 25, 500, 3000}; !slices.Equal(got, want) {
		t.Errorf("got %v ms, want %v", got, want)
	}
}

func TestALongPasteBecomesSeveralWholeOnes(t *testing.T) {
	body := strings.Repeat("語🙂\r", maxPaste/3)
	tokens := scanReads(slices.Collect(slices.Chunk([]byte(PasteStart+body+PasteEnd), 4000))...)
	var joined strings.Builder
	for _, token := range tokens {
		piece, opened := strings.CutPrefix(token.text, PasteStart)
		piece, closed := strings.CutSuffix(piece, PasteEnd)
		if token.kind != Paste || !opened || !closed || !utf8.ValidString(piece) || len(token.text) > maxPaste {
			t.Fatalf("a piece of %d bytes is not a paste by itself", len(token.text))
		}
		joined.WriteString(piece)
	}
	if joined.String() != body {
		t.Errorf("%d pieces hold %d bytes that are not the %d pasted", len(tokens), joined.Len(), len(body))
	}
}

func TestEndlessInputTakesBoundedMemory(t *testing.T) {
	for _, opening := range []string{"\x1b[", "\x1b]52;", PasteStart} {
		var s Scanner
		s.Feed([]byte(opening))
		for range 3 * maxPaste / maxSequence {
			s.Feed(bytes.Repeat([]byte("1"), maxSequence))
			for more := true; more; {
				_, more = s.Next()
			}
		}
		if cap(s.buf) > 2*maxPaste {
			t.Errorf("after %q it holds %d bytes", opening, cap(s.buf))
		}
	}
}

func FuzzScanner(f *testing.F) {
	for _, example := range allExamples() {
		f.Add([]byte(example.text+"\x1b"+example.text), uint8(1))
	}
	f.Fuzz(func(t *testing.T, input []byte, readSize uint8) {
		whole := scanReads(input)
		split := scanReads(slices.Collect(slices.Chunk(input, int(readSize)+1))...)
		if !slices.Equal(whole, split) {
			t.Fatalf("in one read %q, in several %q", whole, split)
		}
		var joined strings.Builder
		for _, token := range whole {
			joined.WriteString(token.text)
			if strings.HasPrefix(token.text, PasteStart) != (token.kind == Paste) ||
				token.kind == Paste && !strings.HasSuffix(token.text, PasteEnd) {
				t.Fatalf("%q would leave a paste open", token)
			}
		}
		// Only the end of a paste is ever added.
		if added, ok := strings.CutPrefix(joined.String(), string(input)); !ok || !strings.HasSuffix(PasteEnd, added) {
			t.Fatalf("%q became %q", input, joined.String())
		}
	})
}
