package core_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// allowed are the imports from which nothing can be learnt about the outside, but for the names in impure.
var allowed = []string{
	"cmp", "errors", "fmt", "hash/fnv", "iter", "maps", "math", "path", "reflect", "regexp", "slices", "strconv", "strings", "time", "unicode/...",
	"golang.org/x/text/...", "github.com/agnivade/levenshtein",
	"wilco/protocol", "wilco/server/internal/config", "wilco/server/internal/core/...",
}

var impure = map[string][]string{
	"time": {"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker", "LoadLocation"},
	"fmt":  {"Print", "Printf", "Println", "Fprint", "Fprintln", "Scan", "Scanf", "Scanln"},
}

// impurities lists what a file has of I/O, goroutines, clocks and callbacks. A callback is a function, or an
// interface with methods for others to implement, in a place where it could be handed in from outside.
func impurities(t *testing.T, source string) (found []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	handedIn := func(what string, types ast.Node) {
		for node := range ast.Preorder(types) {
			switch node.(type) {
			case *ast.FuncType, *ast.InterfaceType:
				found = append(found, what+" takes a callback")
			}
		}
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.ImportSpec:
			path, _ := strconv.Unquote(node.Path.Value)
			if node.Name != nil || !slices.ContainsFunc(allowed, func(pattern string) bool {
				root, tree := strings.CutSuffix(pattern, "/...")
				return path == root || tree && strings.HasPrefix(path, root+"/")
			}) {
				found = append(found, "imports "+path)
			}
		case *ast.GoStmt, *ast.ChanType, *ast.SelectStmt:
			found = append(found, fmt.Sprintf("has a %T", node))
		case *ast.SelectorExpr:
			if pkg, ok := node.X.(*ast.Ident); ok && slices.Contains(impure[pkg.Name], node.Sel.Name) {
				found = append(found, "calls "+pkg.Name+"."+node.Sel.Name)
			}
		case *ast.FuncDecl:
			if node.Name.IsExported() {
				handedIn(node.Name.Name, node.Type.Params)
			}
		case *ast.Field:
			if _, method := node.Type.(*ast.FuncType); slices.ContainsFunc(node.Names, (*ast.Ident).IsExported) && (!method || !isSealed(file, node)) {
				handedIn(node.Names[0].Name, node.Type)
			}
		case *ast.TypeSpec:
			if _, function := node.Type.(*ast.FuncType); function && node.Name.IsExported() {
				handedIn(node.Name.Name, node.Type)
			}
		}
	}
	return found
}

// isSealed reports a method of an interface that only its own package can implement.
func isSealed(file *ast.File, method *ast.Field) bool {
	for node := range ast.Preorder(file) {
		if in, ok := node.(*ast.InterfaceType); ok && slices.Contains(in.Methods.List, method) {
			return slices.ContainsFunc(in.Methods.List, func(m *ast.Field) bool { return len(m.Names) > 0 && !m.Names[0].IsExported() })
		}
	}
	return false
}

func TestTheCoreIsPure(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, impurity := range impurities(t, string(source)) {
			t.Errorf("%s %s", path, impurity)
		}
		checked++
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("%d files were checked: %v", checked, err)
	}
}

func TestEachImpurityIsFound(t *testing.T) {
	for _, source := range []string{
		`import "os"`, `import "math/rand/v2"`, `import "path/filepath"`, `import "wilco/server/internal/store"`, `import clock "time"`,
		`func f() { go f() }`, `var c chan int`, `var now = time.Now`, `func f() { fmt.Println() }`,
		`func F(save func() error) {}`, `func (e *E) F(s interface{ Save() }) {}`,
		`type T struct{ Save func() }`, `type Saver interface{ Save() }`, `type Save func()`,
	} {
		if len(impurities(t, "package p\n"+source)) == 0 {
			t.Errorf("%s passes for pure", source)
		}
	}
}
