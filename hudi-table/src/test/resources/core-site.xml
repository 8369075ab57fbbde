<?xml version="1.0"?>
<configuration>
  <property>
    <name>fs.file.impl</name>
    <value>io.giveway.testing.TestDisk</value>
  </property>
<property>
    <name>dfs.replication</name>
    <value>1</value>
  </property>
</configuration>
