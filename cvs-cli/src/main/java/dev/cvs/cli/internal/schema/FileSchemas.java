package dev.cvs.cli.internal.schema;

import static dev.cvs.cli.internal.schema.TypeSchemas.anyOf;
import static dev.cvs.cli.internal.schema.TypeSchemas.listOf;
import static dev.cvs.cli.internal.schema.TypeSchemas.oneWordOf;
import static dev.cvs.cli.internal.schema.TypeSchemas.typed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.cvs.CvsException;
import dev.cvs.Plugins;
import dev.cvs.backend.OrchestratorProvider;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.Node;
import dev.cvs.internal.config.SuiteFile;
import dev.cvs.internal.config.SuiteWriter;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.job.Watcher;
import dev.cvs.result.Threshold;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The JSON Schemas (draft 7) of whole files, from the classes that their readers fill. Rules that join values are not in them. */
public final class FileSchemas {
    private final TypeSchemas types = new TypeSchemas();

    private FileSchemas() {}

    /** The schema of a suite file whose job types and watchers are among these plug-ins. */
    public static String suite(Plugins plugins) {
        FileSchemas schemas = new FileSchemas();
        ObjectNode jobs = listOf(schemas.types.define("job", schemas.job(plugins)));
        return schemas.document("CVS suite", SuiteFile.Document.class, Map.of("jobs", jobs));
    }

    /** The schema of a cluster file whose back end is among these plug-ins. */
    public static String cluster(Plugins plugins) {
        FileSchemas schemas = new FileSchemas();
        return schemas.document(
                "CVS cluster",
                Cluster.class,
                Map.of(
                        "orchestrator", oneWordOf(Lists.transform(plugins.backEnds(), OrchestratorProvider::name)),
                        "nodes", listOf(anyOf(schemas.types.of(String.class), schemas.types.of(Node.class)))));
    }

    private ObjectNode job(Plugins plugins) {
        List<String> watchers = Stream.concat(plugins.watchers().stream().map(Watcher::name), Stream.of(Watcher.NONE))
                .toList();
        ObjectNode job = types.section(
                SuiteFile.Entry.class,
                Map.of(
                        "type", oneWordOf(Lists.transform(plugins.jobTypes(), TrainingJobFactory::type)),
                        "watch", listOf(oneWordOf(watchers)),
                        "container", anyOf(types.of(Container.class), oneWordOf(List.of(SuiteWriter.NO_CONTAINER))),
                        "matrix", typed("object", "null"),
                        "config", typed("object", "null"),
                        "thresholds", listOf(anyOf(types.of(Threshold.class), typed("string")))));
        ArrayNode rules = job.putArray("allOf");
        plugins.jobTypes().forEach(factory -> rules.add(configRule(factory)));
        return job;
    }

    /** If the job is of this type, then its config has that type's keys. */
    private ObjectNode configRule(TrainingJobFactory<?> factory) {
        ObjectNode rule = JsonNodeFactory.instance.objectNode();
        ObjectNode condition = rule.putObject("if");
        condition.putArray("required").add("type");
        condition.putObject("properties").putObject("type").put("const", factory.type());
        ObjectNode config = keysOf(factory);
        ObjectNode then = rule.putObject("then");
        then.putObject("properties").set("config", config);
        JsonNode required = config.remove("required");
        if (required != null) {
            // A matrix may supply them.
            config.setAll(typed("object", "null"));
            then.putObject("if").putArray("required").add("matrix");
            ObjectNode otherwise = then.putObject("else");
            otherwise.putArray("required").add("config");
            otherwise.putObject("properties").set("config", typed("object").set("required", required));
        }
        return rule;
    }

    /** One plug-in's unusable class must not cost the others their schemas. */
    private ObjectNode keysOf(TrainingJobFactory<?> factory) {
        try {
            return types.section(factory.configClass(), Map.of()).put("description", factory.description());
        } catch (CvsException e) {
            ObjectNode refusal = JsonNodeFactory.instance.objectNode().put("description", e.getMessage());
            refusal.putObject("not");
            return refusal;
        }
    }

    private String document(String title, Class<?> type, Map<String, ObjectNode> special) {
        ObjectNode document = JsonNodeFactory.instance
                .objectNode()
                .put("$schema", "http://json-schema.org/draft-07/schema#")
                .put("title", title);
        document.setAll(types.section(type, special));
        return document.set("definitions", types.definitions()).toPrettyString() + "\n";
    }
}
