<sessiontrack2013><session num="1" userid="u"><interaction starttime="1.5"><query>hats & caps</query>
<result rank="1"><url>http://a.example/1</url><clueweb12id>c</clueweb12id><title>Hat &amp;amp; <![CDATA[cap]]></title></result>
<click starttime="00:00:06" endtime="40"><rank>1</rank></click></interaction>
<currentquery starttime="50"><query>beanie</query></currentquery></session></sessiontrack2013>
