<lexer>
  <config>
    <name>Go</name>
  </config>
  <rules>
    <state name="root">
      <rule pattern="[\s()\[\]{},.;:=+*&amp;|!&lt;&gt;%^~-]+"><token type="Text"/></rule>
      <rule pattern="(?:break|case|chan|const|continue|default|defer|else|fallthrough|for|func|go|goto|if|import|interface|map|package|range|return|select|struct|switch|type|var)\b"><token type="Keyword"/></rule>
      <rule pattern="(?:any|bool|byte|comparable|complex(?:64|128)|error|float(?:32|64)|rune|string|u?int(?:8|16|32|64)?|uintptr)\b"><token type="KeywordType"/></rule>
      <rule pattern="(?:true|false|iota|nil)\b|\d[\w.]*"><token type="LiteralNumber"/></rule>
      <rule pattern="(?&gt;\w+)(?=\()"><token type="NameFunction"/></rule>
      <rule pattern="\w+"><token type="Name"/></rule>
      <rule pattern="&#34;(?:\\.|[^&#34;\\])*&#34;?|'(?:\\.|[^'\\])*'|`[^`]*`"><token type="LiteralString"/></rule>
      <rule pattern="//.*|/\*.*?\*/"><token type="Comment"/></rule>
    </state>
  </rules>
</lexer>
