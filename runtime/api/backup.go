package api

import (
	"errors"
	"io/fs"
	"path/filepath"

	"ravi/schema/fault"
)

// BackupRequest names the file to write, on the store's machine.
type BackupRequest struct {
	Path string `json:"path"`
}

// Backup writes a consistent copy of the store to a new file.
var Backup = Op[BackupRequest, None]{name: "backup", role: RoleOwner, do: func(c *call, in BackupRequest) (None, error) {
	switch {
	case c.isStandIn:
		return None{}, fault.New(fault.ProjectNotFound, "there is no store to back up").Try("Check --state.")
	case !filepath.IsAbs(in.Path):
		return None{}, fault.New(fault.InvalidInput, "the path of a backup must be absolute")
	}
	err := c.Store.Backup(c.ctx, in.Path)
	if errors.Is(err, fs.ErrExist) {
		return None{}, fault.New(fault.Conflict, "%s is there already, and a backup overwrites nothing", in.Path).Try("Give it a new name.")
	}
	return None{}, err
}}
