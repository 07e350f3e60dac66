<?xml version="1.0" encoding="UTF-8"?>
<root xmlns="http://www.intra-mart.jp/job-scheduler/data">
  <im-job-scheduler-data>
    <jobnet-category id="night">
      <parent-id>accounts</parent-id>
      <localize locale="ja">
        <name>夜間</name>
      </localize>
    </jobnet-category>
  </im-job-scheduler-data>
  <im-job-scheduler-data>
    <job-detail id="sum-sales">
      <category-id>sales</category-id>
      <job-type>JAVA</job-type>
      <job-path>com.example.SumSales</job-path>
      <parameter key="days">007</parameter>
      <localize locale="ja">
        <name>売上集計</name>
      </localize>
    </job-detail>
  </im-job-scheduler-data>
  <im-job-scheduler-data>
    <job-detail id="send-report">
      <job-type>SCRIPT</job-type>
      <job-path>reports/send</job-path>
    </job-detail>
  </im-job-scheduler-data>
  <im-job-scheduler-data>
    <jobnet id="close-books">
      <category-id>night</category-id>
      <disallowConcurrent>true</disallowConcurrent>
      <localize locale="en">
        <name>Close the books</name>
        <description>Sums &amp; sends</description>
      </localize>
      <serialize>
        <job-id>sum-sales</job-id>
        <job-id>send-report</job-id>
      </serialize>
    </jobnet>
  </im-job-scheduler-data>
  <im-job-scheduler-data>
    <trigger id="weekdays">
      <jobnet-id>close-books</jobnet-id>
      <description>Mondays and Fridays</description>
      <enable>true</enable>
      <start-date>2027-01-01T00:00:00.000+09:00</start-date>
      <datetime>
        <time-zone>Asia/Tokyo</time-zone>
        <days-of-week>2</days-of-week>
        <days-of-week>6</days-of-week>
        <hours>22</hours>
        <minutes>30</minutes>
      </datetime>
    </trigger>
  </im-job-scheduler-data>
</root>
