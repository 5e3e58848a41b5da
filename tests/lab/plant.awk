# Usage: awk -v file=mm/foo.c -f plant.awk plants PRISTINE_SOURCE
# Prints the source with its plants inserted; fails if an anchor is missing.
FNR == NR {
	if ($1 == "@") {
		split(substr($0, 3), field, " [|] ")
		current = field[1] == file ? ++count : 0
		name[current] = field[2]
		anchor[current] = field[3]
	} else if ($0 ~ /^\t/) {
		text[current] = text[current] $0 "\n"
	}
	next
}
FNR == 1 { print "#include <linux/lab.h>" }
/^[a-zA-Z_].*\(/ { header = $0 }
/^\{/ { inside = header }
/^\}/ { inside = "" }
{
	for (i = 1; i <= count; i++) {
		if (!done[i] && inside ~ "(^|[ *])" name[i] "\\(" && index($0, anchor[i])) {
			printf "%s", text[i]
			done[i] = 1
		}
	}
	print
}
END {
	for (i = 1; i <= count; i++) {
		if (!done[i]) {
			print file ": no '" anchor[i] "' in " name[i] "()" > "/dev/stderr"
			exit 1
		}
	}
}
