package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func (s *Store) findFiles() (files [2]os.FileInfo) {
	files[0], _ = os.Stat(s.path)
	files[1], _ = os.Stat(s.path + "-wal")
	return files
}

// Repair writes the database out again if its files have been deleted or moved. SQLite
// would go on with those that it has open, and all that it stored would go with this process.
func (s *Store) Repair() error {
	opened, now := s.files, s.findFiles()
	switch same := os.SameFile(opened[0], now[0]); {
	case opened[0] == nil:
		return nil
	case same && (opened[1] == nil || os.SameFile(opened[1], now[1])):
		s.files = now // The log comes with the first write.
		return nil
	case !same && now[0] != nil:
		return fmt.Errorf("the database %s has been replaced under its server; run `wilco server restart` to use the new one", s.path)
	}
	copied := s.path + ".partial"
	_ = os.Remove(copied)
	defer os.Remove(copied)
	err := errors.Join(os.MkdirAll(filepath.Dir(s.path), 0o700), create(copied))
	if err == nil {
		_, err = s.db.Exec(`VACUUM INTO ?`, copied)
	}
	if err == nil {
		// A log that is left over belongs to the old file.
		_, _ = os.Remove(s.path+"-wal"), os.Remove(s.path+"-shm")
		err = os.Rename(copied, s.path)
	}
	if err != nil {
		return fmt.Errorf("the database %s was deleted, and cannot be written again (%w)", s.path, err)
	}
	_ = s.db.Close() // It has nothing that the copy lacks.
	return s.open()
}
