<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x5" complete_cpuset="0x7" allowed_cpuset="0x5" nodeset="0x211" complete_nodeset="0x211" allowed_nodeset="0x211" gp_index="1">
    <object type="Package" os_index="0" cpuset="0x1" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" gp_index="2">
      <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" gp_index="3" local_memory="1073741824"/>
      <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="4"/>
    </object>
    <object type="Package" os_index="1" cpuset="0x4" complete_cpuset="0x4" nodeset="0x10" complete_nodeset="0x10" gp_index="5">
      <object type="NUMANode" os_index="4" cpuset="0x4" complete_cpuset="0x4" nodeset="0x10" complete_nodeset="0x10" gp_index="6"/>
      <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x10" complete_nodeset="0x10" gp_index="7"/>
    </object>
    <object type="Group" cpuset="0x0" complete_cpuset="0x0" nodeset="0x200" complete_nodeset="0x200" gp_index="8" kind="1001" subkind="0">
      <object type="NUMANode" os_index="9" cpuset="0x0" complete_cpuset="0x0" nodeset="0x200" complete_nodeset="0x200" gp_index="9" local_memory="1073741824"/>
    </object>
  </object>
</topology>
