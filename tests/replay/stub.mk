# SPDX-License-Identifier: GPL-2.0-only
# The Makefile of git.bats's stub tree: as much of the kernel's as faultline uses.
# Its image is a copy of mm/speed.c, which names a recording.  Its compiler is cp, or $STUB_CC.

allnoconfig:
	@cp $(KCONFIG_ALLCONFIG) $(O)/.config

olddefconfig:

# The pause gives the next checkout a later timestamp than these objects.
bzImage Image: $(O)/other.o $(O)/speed.o
	@install -D $(O)/speed.o $(O)/arch/$(if $(filter Image,$@),arm64,x86)/boot/$@
	@sleep 0.02

$(O)/%.o: mm/%.c
	@echo '  CC      $(@F)'
	@[ -z "$$STUB_WAITS" ] || { echo $$$$ >"$$STUB_WAITS" && exec sleep 600; }
	@! grep -H '#error' $<
	@$(or $(STUB_CC),cp) $< $@

.NOTPARALLEL:
