<configuration>
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.rtb.benchmarks" level="info"/>
  <root level="warn">
    <appender-ref ref="err"/>
  </root>
</configuration>
