// Package starter holds the files that a new project starts with.
package starter

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"ravi/schema"
)

//go:embed project
var project embed.FS

//go:embed workflow.yml.tmpl
var workflow string

const defaultName = "starter"

// WorkflowPath is where the workflow goes, from the top of a repository.
const WorkflowPath = ".github/workflows/ravi.yml"

// File is a file to write.
type File struct {
	Path    string
	Content []byte
	Mode    fs.FileMode
}

// Project returns a small project, named after a folder.
func Project(folder string) (files []File, err error) {
	name := strings.Trim(regexp.MustCompile(`[^\pL\pM\p{Nd}_-]+`).ReplaceAllString(folder, "-"), "-")
	if name == "" || name == schema.AdHocProject {
		name = defaultName
	}
	err = fs.WalkDir(project, "project", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := project.ReadFile(path)
		file := File{strings.TrimPrefix(path, "project/"), bytes.Replace(content, header(defaultName), header(name), 1), 0o644}
		if bytes.HasPrefix(content, []byte("#!")) {
			file.Mode = 0o755
		}
		files = append(files, file)
		return err
	})
	return files, err
}

func header(name string) []byte { return []byte(`project "` + name + `"`) }

// Workflow returns the GitHub workflow for the project in dir, a path from the top of its repository.
func Workflow(dir string) ([]byte, error) {
	if strings.Contains(dir, "${{") {
		return nil, fmt.Errorf("GitHub would read the path %q as an expression", dir)
	}
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	parsed, err := template.New("workflow").Delims("<%", "%>").Parse(workflow)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, strconv.Quote(dir))
	return out.Bytes(), err
}
