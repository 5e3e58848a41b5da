# SPDX-License-Identifier: GPL-2.0-only
# Bash completion.  The words come from the program, so they cannot go stale.

_faultline() {
	local program=$1 word=$2 previous=$3 words=

	if [ "$COMP_CWORD" = 1 ]; then
		words=$("$program" help | awk '/^  [a-z]/ { print $1 }')
	elif [[ $word == -* ]]; then
		words=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null | awk '/^  --/ { print $1 }')
	else
		case $previous in
		--mode) words='process thread' ;;
		--numa) words='local remote interleave' ;;
		--pin) words='cores compact spread none' ;;
		--pages) words='default base thp 2M 1G' ;;
		--suite | --format | --accel)
			words=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null | awk -v option="$previous" '$1 == option { gsub(/\|/, " ", $2); print $2 }')
			;;
		--out | --dir | --report | --latest | --kernel | --initrd | --debug | --git | --config | --mbox | --accept | =) ;;
		*) [[ ${COMP_WORDS[1]} =~ ^(compare|explain|report)$ ]] || words=$("$program" list | awk -F: '/^[a-z0-9_]+: / { print $1 }') ;;
		esac
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _faultline faultline
