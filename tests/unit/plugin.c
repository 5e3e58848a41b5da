// SPDX-License-Identifier: GPL-2.0-only
/* The parts of the QEMU plugin that need no QEMU, and the symbols that it is given. */
#include "tests/unit/check.h"

#include "setup/plugin/watcher.h"

/* They are no part of the program. */
#include "plugin/decode.c" /* NOLINT(bugprone-suspicious-include) */
#include "plugin/lines.c"  /* NOLINT(bugprone-suspicious-include) */

#define HEAP 0xffff888000000000
#define ROUNDS 100

struct watch *watch;
static uint64_t base = HEAP;

/* The table keeps its lines from one window to the next, so this also moves on to other memory. */
static void open_window(void)
{
	watch = watch ?: shared_memory(sizeof(*watch));
	watch->image_start = watch->image_end = 0;
	base += GIB;
	clear_transfers();
}

static uint64_t transfers_of(enum transfer_kind kind)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < MAX_TRANSFERS; i++)
		sum += watch->transfers[i].key.kind == kind ? watch->transfers[i].count : 0;
	return sum;
}

enum operation { LOAD, STORE, ATOMIC };

/* Each function has one instruction. */
static void access_at(unsigned int vcpu, uint64_t offset, uint32_t function, enum operation what)
{
	note_access(&(struct access){ .address = base + offset,
				      .instruction = function,
				      .size = 8,
				      .vcpu = vcpu,
				      .site = { function, 0 },
				      .is_store = what != LOAD,
				      .is_atomic = what == ATOMIC,
				      .is_counted = true });
}

static void shared_writes_are_those_of_the_definition(void **state)
{
	for (uint64_t run = 1; run <= 20; run++) {
		unsigned int users = 0, takers_seen = 0, expected = 0;
		uint64_t seed = run;

		open_window();
		for (int i = 0; i < 2000; i++) {
			const unsigned int vcpu = draw(&seed) % (2 + run % 7),
					   function = 1 + draw(&seed) % 20;
			const bool is_store = draw(&seed) % 8 <= run % 4;

			access_at(vcpu, draw(&seed) % 2 * 8, function, is_store ? STORE : LOAD);
			if (is_store && users & ~(1U << vcpu)) {
				expected += takers_seen >> function & 1;
				takers_seen |= 1U << function;
			}
			users = (is_store ? 0 : users) | 1U << vcpu;
		}
		assert_int_equal(transfers_of(TRANSFER_STORE), expected);
	}
}

static void sharing_is_false_only_if_the_writer_never_writes_those_bytes(void **state)
{
	for (int writes_it_too = 0; writes_it_too < 2; writes_it_too++) {
		open_window();
		for (int i = 0; i < ROUNDS; i++) {
			access_at(0, 0, 1, STORE);
			if (writes_it_too)
				access_at(0, 8, 1, STORE);
			access_at(1, 8, 2, LOAD);
		}
		assert_int_equal(transfers_of(writes_it_too ? TRANSFER_TRUE : TRANSFER_FALSE),
				 ROUNDS - 2);
		assert_int_equal(transfers_of(writes_it_too ? TRANSFER_FALSE : TRANSFER_TRUE), 0);
	}
}

/* Two vCPUs take turns to go through that many lines.  Returns the shared writes. */
static uint64_t pass_lines(unsigned int rounds, uint64_t count, enum operation what)
{
	clear_transfers();
	for (unsigned int round = 0; round < rounds; round++)
		for (uint64_t line = 0; line < count; line++)
			access_at(round % 2, line * LINE_BYTES, 1, what);
	return transfers_of(TRANSFER_STORE);
}

static void a_window_counts_as_much_for_each_operation_however_short_it_is(void **state)
{
	open_window();
	pass_lines(ROUNDS, 8, STORE); /* the warm-up */
	assert_int_equal(pass_lines(2, 8, STORE), 2 * 8);
	assert_int_equal(pass_lines(ROUNDS, 8, STORE), ROUNDS * 8);
}

static void a_batch_of_memory_is_not_fought_over_unless_atomically(void **state)
{
	open_window();
	assert_int_equal(pass_lines(ROUNDS, 63, STORE), 0);
	open_window();
	assert_int_equal(pass_lines(ROUNDS, 63, ATOMIC), (ROUNDS - 2) * 63);
	open_window();
	assert_int_equal(pass_lines(ROUNDS, 1000, ATOMIC), 0);
}

static void the_lock_of_a_pool_is_not_hidden_by_its_objects(void **state)
{
	const uint64_t batch = 2000, pool_lock = GIB / 2;

	open_window();
	for (unsigned int round = 0; round < ROUNDS; round++) {
		access_at(round % 2, pool_lock, 2, ATOMIC);
		for (uint64_t line = 0; line < batch; line++)
			access_at(round % 2, (round % 5 * batch + line) * LINE_BYTES, 1, STORE);
	}
	assert_int_equal(transfers_of(TRANSFER_STORE), ROUNDS - 2);
}

enum filling { BY_STRING, BY_STORES, BY_INCREMENTS };

/* One vCPU fills a line, the other changes a word of it, and then they swap.  Returns as above. */
static uint64_t pass_object(enum filling filling)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		const unsigned int owner = round % 2, other = 1 - owner;

		if (filling == BY_STRING)
			note_overwritten(base, owner);
		for (uint64_t at = 0; filling != BY_STRING && at < LINE_BYTES; at += 8) {
			if (filling == BY_INCREMENTS)
				access_at(owner, at, 1, LOAD);
			access_at(owner, at, 1, STORE);
		}
		access_at(other, 0, 2, ATOMIC);
		access_at(owner, 8, 3, ATOMIC);
	}
	return transfers_of(TRANSFER_STORE);
}

static void an_object_that_each_owner_initialises_is_not_fought_over(void **state)
{
	open_window();
	assert_int_equal(pass_object(BY_STRING), 0);
	open_window();
	assert_int_equal(pass_object(BY_STORES), 0);
	open_window();
	assert_int_equal(pass_object(BY_INCREMENTS), 3 * ROUNDS - 4);
}

static void a_variable_of_the_image_has_no_new_owner(void **state)
{
	open_window();
	watch->image_start = base;
	watch->image_end = base + MIB;
	assert_int_equal(pass_object(BY_STORES), 3 * ROUNDS - 4);
}

static void a_new_object_can_be_fought_over(void **state)
{
	open_window();
	access_at(0, 0, 1, STORE);
	note_overwritten(base, 1);
	assert_int_equal(pass_lines(ROUNDS, 1, ATOMIC), ROUNDS - HANDOVERS_OF_A_LIFE - 1);
}

static void instructions_are_told_apart(void **state)
{
	static const struct {
		const char *target;
		uint8_t bytes[MAX_INSN_BYTES];
		unsigned int kind;
	} cases[] = {
		{ "x86_64", "\xf3\x48\xab", INSN_STRING },	   /* rep stosq */
		{ "x86_64", "\x48\xab", INSN_PLAIN },		   /* stosq */
		{ "x86_64", "\xf3\xc3", INSN_RETURN },		   /* rep ret */
		{ "x86_64", "\x48\xcf", INSN_RESUME },		   /* iretq */
		{ "x86_64", "\x48\x0f\x07", INSN_RESUME },	   /* sysretq */
		{ "x86_64", "\x41\xff\xd3", INSN_STACK },	   /* call *%r11 */
		{ "x86_64", "\x41\xff\xe3", INSN_PLAIN },	   /* jmp *%r11 */
		{ "x86_64", "\xf0\x48\x0f\xc1\x07", INSN_ATOMIC }, /* lock xadd */
		{ "x86_64", "\x0f\x1f\x80", INSN_PLAIN },	   /* an assembler's padding */
		{ "x86_64", "\xf3\xa6", INSN_PLAIN },		   /* repe cmpsb */
		{ "x86_64", "\xf0\x80\x27\xfe", INSN_ATOMIC_AND }, /* lock andb $~1, (%rdi) */
		{ "x86_64", "\x48\x87\x07", INSN_ATOMIC },	   /* xchg %rax, (%rdi) */
		{ "x86_64", "\x48\x87\xf7", INSN_PLAIN },	   /* xchg %rsi, %rdi */
		{ "x86_64", "\x0f\x01\x3f", INSN_FLUSH },	   /* invlpg (%rdi) */
		{ "x86_64", "\x41\x0f\x01\x3e", INSN_FLUSH },	   /* invlpg (%r14) */
		{ "x86_64", "\x0f\x01\xf8", INSN_PLAIN },	   /* swapgs */
		{ "x86_64", "\x0f\x22\xdf", INSN_FLUSH },	   /* mov %rdi, %cr3 */
		{ "x86_64", "\x0f\x22\xd7", INSN_PLAIN },	   /* mov %rdi, %cr2 */
		{ "x86_64", "\x0f\x1f\x80\x11\xfa", INSN_MARK + MARK_PAUSE },
		{ "aarch64", "\xfd\x7b\xbf\xa9", INSN_STACK },	/* stp x29, x30, [sp, -16]! */
		{ "aarch64", "\xfd\x7b\xc1\xa8", INSN_STACK },	/* ldp x29, x30, [sp], 16 */
		{ "aarch64", "\xc0\x03\x5f\xd6", INSN_RETURN }, /* ret */
		{ "aarch64", "\xe0\x03\x9f\xd6", INSN_RESUME }, /* eret */
		{ "aarch64", "\x20\x7c\x02\xc8", INSN_ATOMIC }, /* stxr w2, x0, [x1] */
		{ "aarch64", "\x41\x00\xe0\xf8", INSN_ATOMIC }, /* ldaddal x0, x1, [x2] */
		{ "aarch64", "\x41\xfc\xe0\xc8", INSN_ATOMIC }, /* casal x0, x1, [x2] */
		{ "aarch64", "\x20\xc0\xbf\xf8", INSN_PLAIN },	/* ldapr x0, [x1] */
		{ "aarch64", "\x20\xfc\x9f\xc8", INSN_PLAIN },	/* stlr x0, [x1] */
		{ "aarch64", "\xa0\x83\x08\xd5", INSN_FLUSH },	/* tlbi vale1is, x0 */
		{ "aarch64", "\x20\x74\x0b\xd5", INSN_PLAIN },	/* dc zva, x0 */
		{ "aarch64", "\xa1\xcb\x18\xd5", INSN_IPI },	/* msr icc_sgi1r_el1, x1 */
		{ "aarch64", "\x3f\x42\x9f\xd2", INSN_MARK + MARK_PAUSE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(decoder_for(cases[i].target)(cases[i].bytes), cases[i].kind);
}

static const char kallsyms[] = "0000000000031980 A runqueues\n"
			       "ffffffff81000000 T _stext\n"
			       "ffffffff81000100 t walk.isra.0\n"
			       "ffffffff810001f0 t __pfx_zap\n"
			       "ffffffff81000200 t walk.cold\n"
			       "ffffffff81000300 T __irqentry_text_start\n"
			       "ffffffff81000300 T asm_exc_page_fault\n"
			       "ffffffff81000340 T asm_sysvec_apic_timer_interrupt\n"
			       "ffffffff81000380 T __irqentry_text_end\n"
			       "ffffffff81000400 T __sched_text_start\n"
			       "ffffffff81000400 T preempt_schedule\n"
			       "ffffffff81000440 T down_read\n"
			       "ffffffff81000480 T __sched_text_end\n"
			       "ffffffff81000500 T _etext\n"
			       "ffffffff82000000 T jiffies\n"
			       "ffffffff82000040 T vm_node_stat\n"
			       "ffffffff82001000 B _end\n";

#define MOVED 0xffffffff91000000 /* _stext, in a later boot */

static struct watcher *watcher_for(const char *place)
{
	static struct watch_request request;
	struct watcher *watcher;

	request = (struct watch_request){ WATCH_STALLS, string_list(place), .places_given = true };
	watcher = open_watcher(&request, &(struct strings){ 0 });
	assert_true(take_symbols(watcher, xstrdup(kallsyms), MOVED));
	return watcher;
}

static void symbols_move_with_kaslr_and_get_their_roles(void **state)
{
	const struct watcher *watcher = watcher_for("walk");
	const struct symbols functions = watcher->functions;
	const enum role roles[] = { ROLE_PLAIN, ROLE_INTERRUPT,	   ROLE_PLAIN,
				    ROLE_PLAIN, ROLE_HOUSEKEEPING, ROLE_LOCK };

	assert_string_equal(symbol_below(functions, MOVED + 0x1f8)->name, "walk");
	assert_string_equal(symbol_below(functions, MOVED + 0x400)->name, "preempt_schedule");
	assert_string_equal(symbol_below(functions, MOVED + 0x1000048)->name, "[no symbol]");
	assert_string_equal(variable_at(watcher, MOVED + 0x1000048), "vm_node_stat");
	assert_null(variable_at(watcher, MOVED + 0x1001000));
	assert_null(variable_at(watcher, HEAP));
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		assert_int_equal(
			watcher->watch->roles[symbol_below(functions, MOVED + 0x300 + 0x40 * i) -
					      functions.at],
			roles[i]);
}

static void places_are_read_as_an_oops_prints_them(void **state)
{
	for_each_in(place,
		    string_list("walk+16", "walk+0x10", "walk.isra.0+0x10/0xf0", "walk+016")) {
		struct watcher *watcher = watcher_for(*place);

		assert_null(find_places(watcher));
		assert_int_equal(watcher->watch->nr_stalls, 1);
		assert_int_equal(watcher->watch->stalls->address, MOVED + 0x110);
	}
	for_each_in(place,
		    string_list("wal", "walk+0x100", "walk+1/0x20", "walk.part.1", "jiffies"))
		assert_non_null(find_places(watcher_for(*place)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shared_writes_are_those_of_the_definition),
		cmocka_unit_test(sharing_is_false_only_if_the_writer_never_writes_those_bytes),
		cmocka_unit_test(a_window_counts_as_much_for_each_operation_however_short_it_is),
		cmocka_unit_test(a_batch_of_memory_is_not_fought_over_unless_atomically),
		cmocka_unit_test(the_lock_of_a_pool_is_not_hidden_by_its_objects),
		cmocka_unit_test(an_object_that_each_owner_initialises_is_not_fought_over),
		cmocka_unit_test(a_variable_of_the_image_has_no_new_owner),
		cmocka_unit_test(a_new_object_can_be_fought_over),
		cmocka_unit_test(instructions_are_told_apart),
		cmocka_unit_test(symbols_move_with_kaslr_and_get_their_roles),
		cmocka_unit_test(places_are_read_as_an_oops_prints_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
