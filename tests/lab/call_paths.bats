#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The plugin's call paths, and source lines from the lab kernel's debug information.
# shellcheck source=tests/lab/lab.bash
source "$BATS_TEST_DIRNAME/lab.bash"

faults=(--exact page_fault1 --mode process --pages base --size 8M --boots 1 --repeat 1 --no-explain)
built=${image%/arch/*}

# Usage: line_of PATTERN FILE  As FILE:NUMBER, in the lab's sources.
line_of() {
	echo "$2:$(grep -nm1 "$1" "$built/$2" | cut -d: -f1)"
}

@test "instructions in a header's inline function are put down to their line, from a build folder alone" {
	exits 1 faultline ab --kernel "good=$built" --kernel "bad=$built" --append bad=lab=header "${faults[@]}" --out out --report r
	says " at $(line_of 'rept 12' include/linux/mm_inline.h) in lruvec_add_folio, inlined at mm/swap.c:"
	says 'rept 12; nop'
	fails says --debug
	[ "$(explained 'map(select(.kind == "line" and .moved == "yes" and .unit == "instructions/op")) | length' out)" = 1 ]
	all_drawn r
	grep -q lru_add_fn r/flame.svg
	[ ! -e out/good/boot-1/addresses.csv ]
}

@test "extra calls of a common leaf are put down to their caller, and a longer leaf to itself" {
	cp "$image" bzImage
	image=bzImage exits 1 lab_ab leaf_calls "${faults[@]}"
	says 'all under __handle_mm_fault, which calls __mod_node_page_state more often: 0 -> 2.00 times'
	says '--debug good=FILE --debug bad=FILE'
	rm -r out
	mkdir -p debug/usr/lib/debug/boot
	cp "$built/vmlinux" debug/usr/lib/debug/boot/vmlinux-6.1
	make_deb debug linux-image-6.1-dbg
	# A tree that happens to lie beside the package need not be its own.
	ln -s "$built"/{init,mm,System.map} .
	image=bzImage exits 1 lab_ab leaf_longer "${faults[@]}" --debug "good=$built/vmlinux" --debug bad=linux-image-6.1-dbg_1_all.deb
	says 'all in __mod_node_page_state, which got longer'
	names "$(line_of 'rept 8' mm/vmstat.c)"
	fails says 'rept 8'
}

@test "debug information of another build, or none at all, is refused before anything boots" {
	objcopy -O binary --only-section=.notes "$built/vmlinux" notes
	id=$(readelf -n "$built/vmlinux" | sed -n 's/.*Build ID: //p' | cut -c1-16 | sed 's/../\\x&/g')
	LC_ALL=C sed "s/$id/12345678/" notes >other-notes
	objcopy --update-section .notes=other-notes "$built/vmlinux" other
	objcopy --strip-debug "$built/vmlinux" stripped
	mkdir -p empty/usr
	make_deb empty empty
	while read -r file why; do
		exits 2 alone '' "${faults[@]}" --debug "k=$file"
		says "$why"
	done <<-END
		other it is of another build
		stripped CONFIG_DEBUG_INFO
		$image neither a vmlinux nor a package
		empty_1_all.deb neither a vmlinux nor a package
		missing No such file
		empty has no vmlinux
	END
	[ ! -e out/k ]
}

# A fork takes several ticks here, and its child runs, exits and is switched out meanwhile.
@test "a path goes on after interrupts and switches of tasks, and the paths add up to the count" {
	exits 0 lab_ab '' --exact fork --size 32M --pages base --boots 1 --repeat 3 --no-explain
	faultline explain out --format folded >stacks
	awk '{ sum += $2 } END { print sum }' stacks | paste - <(field base_value out) | awk '{ print $1 / $2 }' | within 0.995 1.005
	for function in copy_page_range unmap_vmas; do
		grep -q ";$function" stacks
		grep -E "(^|;)${function}[ ;]" stacks | fails grep -vE '^entry_SYSCALL_64;.*;(kernel_clone|do_exit);'
	done
	grep -q '^asm_exc_page_fault;exc_page_fault;' stacks
	fails grep -E 'thunk|;asm_sysvec|;handle_softirqs' stacks
}

@test "instructions are counted where they run, also before one that lies in two pages" {
	cat >loop.s <<-'END'
		.globl _start
		_start: mov $100000, %ecx
		jmp 1f
		.balign 4096
		.skip 4096 - 34
		1: .rept 30; nop; .endr
		movabs $0x123456789, %rax
		loop 1b
		mov $60, %eax; xor %edi, %edi; syscall
	END
	cc -nostdlib -static -o loop loop.s
	exits 0 alone none --exact --exec ./loop --time 0.001 --repeat 1
	values out 'instructions.[user]' | within 3200000 4000000
}
