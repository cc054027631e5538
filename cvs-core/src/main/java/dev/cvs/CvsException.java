package dev.cvs;

/** The root of the library's errors. What goes wrong on a node is never one of these: it is a value in a result. */
public class CvsException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CvsException(String message) {
        super(message);
    }

    public CvsException(String message, Throwable cause) {
        super(message, cause);
    }
}
