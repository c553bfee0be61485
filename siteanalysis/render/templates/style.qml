<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>
<qgis version="3.22" styleCategories="Symbology|Labeling" labelsEnabled="{{ 1 if style.label else 0 }}">
{% if style.column %}
<renderer-v2 type="categorizedSymbol" attr="{{ style.column }}">
<categories>
{% for value in style.colors %}
<category value="{{ value }}" label="{{ value }}" symbol="{{ loop.index0 }}" render="true"/>
{% endfor %}
<category value="" label="" symbol="{{ style.colors | length }}" render="true"/>
</categories>
{% else %}
<renderer-v2 type="singleSymbol">
{% endif %}
<symbols>
{% for color in style.colors.values() | list + [style.color] %}
<symbol name="{{ loop.index0 }}" type="{{ style.kind }}" alpha="1">
<layer class="Simple{{ style.kind | capitalize }}" enabled="1">
<Option type="Map">
{% if style.kind == "line" %}
<Option name="line_color" type="QString" value="{{ rgba(color, style.opacity) }}"/>
<Option name="line_width" type="QString" value="{{ style.width_mm }}"/>
{% else %}
<Option name="color" type="QString" value="{{ rgba(color, style.opacity) }}"/>
<Option name="outline_color" type="QString" value="{{ rgba(style.outline, 1) }}"/>
<Option name="outline_width" type="QString" value="{{ style.width_mm }}"/>
{% endif %}
</Option>
</layer>
</symbol>
{% endfor %}
</symbols>
</renderer-v2>
{% if style.label %}
<labeling type="simple">
<settings>
<text-style fieldName="{{ style.label }}" fontSize="10" textColor="27,27,27,255" textOpacity="1">
<text-buffer bufferDraw="1" bufferSize="0.8" bufferColor="255,255,255,255" bufferOpacity="1"/>
</text-style>
<placement placement="{{ 2 if style.kind == 'line' else 0 }}"/>
<rendering drawLabels="1"/>
</settings>
</labeling>
{% endif %}
</qgis>
