// Command parse only parses the HCL files of the working directory, one after
// another, and prints how many jobs they hold.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func main() {
	names, err := filepath.Glob("*.hcl")
	if err != nil {
		log.Fatal(err)
	}
	jobs := 0
	for _, name := range names {
		source, err := os.ReadFile(name)
		if err != nil {
			log.Fatal(err)
		}
		file, problems := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
		if problems.HasErrors() {
			log.Fatal(problems)
		}
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			if block.Type == "routine" {
				jobs += len(block.Body.Blocks)
			}
		}
	}
	fmt.Fprintf(os.Stdout, "parsed %d jobs\n", jobs)
}
