package pty

import "golang.org/x/sys/unix"

var quietRead, quietWrite = unix.Read, unix.Write
