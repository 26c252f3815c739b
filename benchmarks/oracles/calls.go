// Prints where go/types says that each of a module's calls leads, as JSON lines.
// Packages from outside the module and the standard library are left unknown.
package main

import (
	"encoding/json"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

type module struct {
	root, name string
	files      *token.FileSet
	library    types.Importer
	packages   map[string]*types.Package
}

func (m *module) Import(path string) (*types.Package, error) {
	rest, isOurs := strings.CutPrefix(path, m.name)
	if !isOurs {
		if first, _, _ := strings.Cut(path, "/"); strings.Contains(first, ".") {
			return nil, fs.ErrNotExist
		}
		return m.library.Import(path)
	}
	if m.packages[path] == nil {
		m.packages[path] = m.check(path, m.root+rest)
	}
	return m.packages[path], nil
}

func (m *module) check(path, folder string) *types.Package {
	listed, _ := build.ImportDir(folder, 0)
	var trees []*ast.File
	for _, name := range listed.GoFiles {
		if tree, err := parser.ParseFile(m.files, filepath.Join(folder, name), nil, 0); err == nil {
			trees = append(trees, tree)
		}
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	lenient := types.Config{Importer: m, Error: func(error) {}}
	checked, _ := lenient.Check(path, m.files, trees, info)
	for _, tree := range trees {
		ast.Inspect(tree, func(node ast.Node) bool {
			if call, isCall := node.(*ast.CallExpr); isCall {
				m.report(call, info)
			}
			return true
		})
	}
	return checked
}

func (m *module) report(call *ast.CallExpr, info *types.Info) {
	name, _ := call.Fun.(*ast.Ident)
	if selector, isDotted := call.Fun.(*ast.SelectorExpr); isDotted {
		name = selector.Sel
	}
	if meant := info.Uses[name]; meant != nil {
		here, there := m.files.Position(name.Pos()), m.files.Position(meant.Pos())
		json.NewEncoder(os.Stdout).Encode(map[string]any{
			"file": here.Filename, "line": here.Line, "definitions": [][]any{{there.Filename, there.Line}},
		})
	}
}

func main() {
	root, files := os.Args[1], token.NewFileSet()
	manifest, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	name := string(regexp.MustCompile(`module (\S+)`).FindSubmatch(manifest)[1])
	m := &module{root, name, files, importer.ForCompiler(files, "source", nil), map[string]*types.Package{}}
	filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() && !strings.Contains(path, "/.git") {
			m.Import(name + strings.TrimPrefix(path, root))
		}
		return nil
	})
}
