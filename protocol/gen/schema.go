package main

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/invopop/jsonschema"

	"wilco/protocol"
)

// A describer gathers the definitions that the methods reach.
type describer struct {
	reflector jsonschema.Reflector
	constants map[string][]constant
	defs      jsonschema.Definitions
}

// describe returns the schema of the protocol, whose source is in dir.
func describe(dir string) (*jsonschema.Schema, error) {
	constants, err := readConstants(dir)
	if err != nil {
		return nil, err
	}
	d := &describer{constants: constants, defs: jsonschema.Definitions{}}
	d.reflector = jsonschema.Reflector{Anonymous: true, Mapper: d.enum}
	if err := d.reflector.AddGoComments("wilco", dir, jsonschema.WithFullComment()); err != nil {
		return nil, err
	}

	requests, notifications := object("Every request, by method name."), object("Every notification, by method name.")
	for _, sig := range protocol.Signatures() {
		method := object(sig.Doc)
		require(method, "params", d.reference(sig.Params))
		if sig.Result == nil {
			require(notifications, sig.Name, method)
			continue
		}
		require(method, "result", d.reference(sig.Result))
		require(requests, sig.Name, method)
	}
	d.defs["Requests"], d.defs["Notifications"] = requests, notifications

	// Delivery.MarshalJSON adds these.
	require(d.defs["Delivery"], "started", &jsonschema.Schema{Type: "boolean", Description: "The state is received_and_started."})
	require(d.defs["Delivery"], "queued", &jsonschema.Schema{Type: "boolean", Description: "The state is queued_behind."})

	root := object("The Wilco protocol.")
	require(root, "requests", ref("Requests"))
	require(root, "notifications", ref("Notifications"))
	root.Version = jsonschema.Version
	root.Definitions = d.defs
	root.Extras = map[string]any{"x-constants": constants[""], "x-error-codes": constants["Code"]}
	return root, nil
}

// reference defines t and all that it holds, and returns a schema that refers to it.
func (d *describer) reference(t reflect.Type) *jsonschema.Schema {
	schema := d.reflector.ReflectFromType(t)
	maps.Copy(d.defs, schema.Definitions)
	schema.Definitions, schema.Version = nil, ""
	return schema
}

// enum defines a string type by its constants. It returns nil for any other type.
func (d *describer) enum(t reflect.Type) *jsonschema.Schema {
	values := d.constants[t.Name()]
	if t.Kind() != reflect.String || len(values) == 0 {
		return nil
	}
	schema := &jsonschema.Schema{Type: "string"}
	doc := []string{d.reflector.CommentMap[t.PkgPath()+"."+t.Name()]}
	for _, c := range values {
		schema.Enum = append(schema.Enum, c.Value)
		if c.Doc != "" {
			doc = append(doc, fmt.Sprintf("- %s%s", c.Value, strings.TrimPrefix(c.Doc, c.Name)))
		}
	}
	schema.Description = strings.Join(doc, "\n")
	d.defs[t.Name()] = schema
	return ref(t.Name())
}

func ref(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/$defs/" + name} }

func object(description string) *jsonschema.Schema {
	return &jsonschema.Schema{
		Type:                 "object",
		Description:          description,
		Properties:           jsonschema.NewProperties(),
		AdditionalProperties: jsonschema.FalseSchema,
	}
}

func require(parent *jsonschema.Schema, name string, property *jsonschema.Schema) {
	parent.Properties.Set(name, property)
	parent.Required = append(parent.Required, name)
}
