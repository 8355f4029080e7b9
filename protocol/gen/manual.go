package main

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/invopop/jsonschema"

	"wilco/protocol"
)

//go:embed page.tmpl example.mjs
var sources embed.FS

type methodRow struct {
	Name, Params, Result, Doc string
	// Callers names the kinds that may call it, unless those are a person and a pane.
	Callers string
}

type fieldRow struct {
	Name, Type, Doc string
	Optional        bool
}

// manualPage lays the schema out as Markdown.
func manualPage(schema *jsonschema.Schema) ([]byte, error) {
	page, err := template.New("page.tmpl").Funcs(template.FuncMap{
		"fields": fieldRows,
		"line":   oneLine,
		"trim":   strings.TrimPrefix,
	}).ParseFS(sources, "page.tmpl", "example.mjs")
	if err != nil {
		return nil, err
	}
	types := map[string]*jsonschema.Schema{}
	for name, def := range schema.Definitions {
		if name != "Requests" && name != "Notifications" {
			types[name] = def
		}
	}
	var out bytes.Buffer
	err = page.Execute(&out, map[string]any{
		"Version": protocol.Version, "Methods": methodRows(schema), "Codes": schema.Extras["x-error-codes"], "Types": types,
	})
	return out.Bytes(), err
}

func methodRows(schema *jsonschema.Schema) (rows []methodRow) {
	for _, sig := range protocol.Signatures() {
		row := methodRow{Name: sig.Name, Doc: sig.Doc, Callers: callers[sig.Access]}
		method, isRequest := schema.Definitions["Requests"].Properties.Get(sig.Name)
		if isRequest {
			row.Result = typeOf(method.Properties.Value("result"))
		} else {
			method = schema.Definitions["Notifications"].Properties.Value(sig.Name)
		}
		row.Params = typeOf(method.Properties.Value("params"))
		rows = append(rows, row)
	}
	return rows
}

func fieldRows(def *jsonschema.Schema) (rows []fieldRow) {
	if def.Properties == nil {
		return nil
	}
	for name, field := range def.Properties.FromOldest() {
		rows = append(rows, fieldRow{name, typeOf(field), oneLine(field.Description), !slices.Contains(def.Required, name)})
	}
	return rows
}

func typeOf(schema *jsonschema.Schema) string {
	switch {
	case schema.Ref != "":
		name := path.Base(schema.Ref)
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name))
	case schema.Items != nil:
		return "list of " + typeOf(schema.Items)
	}
	return cmp.Or(schema.Format, schema.Type, "any")
}

// oneLine fits a comment into a table's cell, where an angle bracket would open a tag.
func oneLine(text string) string {
	return strings.NewReplacer("\n", " ", "|", `\|`, "<", `\<`).Replace(text)
}

var callers = map[protocol.Access]string{
	protocol.ByPerson:                     "person",
	protocol.ByPane:                       "pane",
	protocol.ByPerson | protocol.ByWindow: "person or window",
}
