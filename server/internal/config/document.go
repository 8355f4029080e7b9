package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wilco/protocol"
)

// Document is a TOML file that a person wrote.
type Document struct {
	Tree map[string]any
	// Lines has the line of each dotted key, as the file spells it.
	Lines map[string]int
}

// Decode reads TOML as any editor saves it. The example follows a syntax error, to show what is wanted.
func Decode(data []byte, example string) (document Document, _ *protocol.Problem) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil {
		err = toml.Unmarshal(text, &document.Tree)
	}
	if err != nil {
		return document, new(syntaxProblem(err, text, example))
	}
	document.Lines = keyLines(text)
	return document, nil
}

func syntaxProblem(err error, text []byte, example string) protocol.Problem {
	problem := protocol.Problem{Message: "not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		var column int
		problem.Line, column = at.Position()
		if r := runeAt(text, problem.Line, column); r >= utf8.RuneSelf && r != utf8.RuneError {
			// The decoder names only its first byte. It is often a pasted curly quote or no-break space.
			problem.Message = fmt.Sprintf("not valid TOML: %#U cannot stand here; use plain spaces and straight quotes", r)
		}
		problem.Message += "; " + example
	}
	return problem
}

// runeAt counts lines, and columns in bytes, from 1.
func runeAt(text []byte, line, column int) rune {
	lines := bytes.Split(text, []byte("\n"))
	row := lines[min(line, len(lines))-1]
	r, _ := utf8.DecodeRune(row[min(column-1, len(row)):])
	return r
}

// keyLines finds the line of every dotted key in a valid document, which decoding does not keep.
func keyLines(text []byte) map[string]int {
	lines := map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)

	var visit func(prefix string, node *unstable.Node) string
	visit = func(prefix string, node *unstable.Node) string {
		for parts := node.Key(); parts.Next(); prefix += "." {
			prefix += string(parts.Node().Data)
			if lines[prefix] == 0 {
				lines[prefix] = parser.Shape(parts.Node().Raw).Start.Line
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for pairs := node.Value().Children(); pairs.Next(); {
				visit(prefix, pairs.Node())
			}
		}
		return prefix
	}
	for heading := ""; parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visit(heading, node)
		} else {
			heading = visit("", node)
		}
	}
	return lines
}
