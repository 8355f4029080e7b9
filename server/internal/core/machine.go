package core

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxMachineLetters = 32

// OnMachine qualifies a workspace or an address with the machine that has it, unless that is this one.
func OnMachine(machine, name string) string {
	if machine == "" {
		return name
	}
	return machine + ":" + name
}

// MachineOf returns the machine of a [Party]'s window.
func MachineOf(window string) string {
	if strings.HasPrefix(window, "/") {
		return ""
	}
	machine, _, _ := strings.Cut(window, ":")
	return machine
}

// CutMachine splits a target that is written MACHINE:FOLDER/PANE. A pane's id has a colon too, but no slash after it.
func CutMachine(to string) (machine, rest string, found bool) {
	machine, rest, _ = strings.Cut(to, ":")
	return strings.TrimSpace(machine), strings.TrimSpace(rest), !strings.Contains(machine, "/") && strings.Contains(rest, "/")
}

// MachineName returns the one spelling of a machine's name. It has to be a single word of a subject, and a file's name.
func MachineName(name string) (string, error) {
	folded := Fold(name)
	first, _ := utf8.DecodeRuneInString(folded)
	stranger := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) && r != '-' && r != '_' }
	if !unicode.In(first, unicode.L, unicode.N) || strings.ContainsFunc(folded, stranger) || utf8.RuneCountInString(folded) > maxMachineLetters {
		return "", Invalid("%q cannot be a machine's name. Use up to %d letters, digits, dashes and underscores, with no dots or spaces, and begin with a letter or digit.", name, maxMachineLetters)
	}
	return folded, nil
}

// MachineMark ends the id of each message that a machine sends to another. No two machines of a relay have the same.
func MachineMark(machine string) string {
	const marks = 36 * 36 * 36 * 36
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(machine)) // never fails
	return fmt.Sprintf("%04s", strconv.FormatUint(uint64(hash.Sum32()%marks), 36))
}

// The random letters of a message's id, which follow an "m": within a machine, and before its mark.
const (
	IDLetters        = 7
	MachineIDLetters = 9
)

// CrossesMachines reports the id of a message from one machine to another.
func CrossesMachines(id string) bool { return len(strings.TrimSpace(id)) > len("m")+MachineIDLetters }

// IsIDOf reports an id that only this machine can have made. One that stays within a machine is too short to pass for it.
func IsIDOf(machine, id string) bool {
	random, marked := strings.CutSuffix(id, MachineMark(machine))
	return marked && len(random) == len("m")+MachineIDLetters
}
