package dev.cvs.internal.shared;

/** What every factory says of itself. */
public abstract class NamedJobType<C> {
    private final String type;
    private final String description;
    private final Class<C> configClass;

    protected NamedJobType(String type, String description, Class<C> configClass) {
        this.type = type;
        this.description = description;
        this.configClass = configClass;
    }

    public String type() {
        return type;
    }

    public String description() {
        return description;
    }

    public Class<C> configClass() {
        return configClass;
    }
}
