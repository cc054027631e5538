package dev.cvs.health.internal.text;

import static java.util.stream.Collectors.joining;

import com.google.common.primitives.Ints;
import dev.cvs.log.LogLine;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** Reads an XML document without its attributes. No DTD or entity is ever fetched. */
public final class Xml {
    private static final int MAX_LEVELS = 50;

    private Xml() {}

    /** The root element. The document starts on the first line. */
    public static Field read(List<LogLine> lines) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        String text = lines.stream().map(LogLine::text).collect(joining("\n"));
        try {
            XMLStreamReader reader = factory.createXMLStreamReader(new StringReader(text.strip()));
            while (!reader.isStartElement()) {
                reader.next();
            }
            return element(reader, lines, 1);
        } catch (XMLStreamException e) {
            throw new UnreadableOutputException("the XML is cut short or damaged", at(e.getLocation(), lines));
        }
    }

    private static Field element(XMLStreamReader reader, List<LogLine> lines, int level) throws XMLStreamException {
        String name = reader.getLocalName();
        LogLine line = at(reader.getLocation(), lines);
        if (level > MAX_LEVELS) {
            throw new UnreadableOutputException("the XML is nested too deeply", line);
        }
        StringBuilder value = new StringBuilder();
        List<Field> children = new ArrayList<>();
        while (reader.next() != XMLStreamConstants.END_ELEMENT) {
            if (reader.isStartElement()) {
                children.add(element(reader, lines, level + 1));
            } else if (reader.isCharacters()) {
                value.append(reader.getText());
            }
        }
        return new Field(Field.keyOf(name), value.toString().strip(), line, List.copyOf(children));
    }

    private static LogLine at(javax.xml.stream.@Nullable Location place, List<LogLine> lines) {
        return lines.get(
                Ints.constrainToRange(place == null ? lines.size() : place.getLineNumber(), 1, lines.size()) - 1);
    }
}
