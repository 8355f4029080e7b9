package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
)

// A constant is an exported Go constant whose value is a literal.
type constant struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
	Doc   string          `json:"doc,omitempty"`
}

// readConstants returns the constants declared in dir by the name of their
// type, with the untyped ones under "". Reflection cannot see constants.
func readConstants(dir string) (map[string][]constant, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	byType := map[string][]constant{}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.CONST {
				collect(group, byType)
			}
		}
	}
	return byType, nil
}

func collect(group *ast.GenDecl, byType map[string][]constant) {
	for _, spec := range group.Specs {
		spec := spec.(*ast.ValueSpec)
		if len(spec.Values) != 1 || !spec.Names[0].IsExported() {
			continue
		}
		value := []byte(types.ExprString(spec.Values[0]))
		if !json.Valid(value) {
			continue
		}
		doc := spec.Doc
		if !group.Lparen.IsValid() {
			doc = group.Doc
		}
		var typeName string
		if spec.Type != nil {
			typeName = types.ExprString(spec.Type)
		}
		byType[typeName] = append(byType[typeName], constant{spec.Names[0].Name, value, strings.TrimSpace(doc.Text())})
	}
}
