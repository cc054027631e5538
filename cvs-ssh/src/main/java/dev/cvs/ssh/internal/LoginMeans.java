package dev.cvs.ssh.internal;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What may be offered to one host.
 *
 * @param identitiesOnly whether the agent's other keys are left untried
 * @param forbidden for each method that the SSH configuration rules out, the setting that does
 * @param password whether the cluster's password is meant for it, which it is not for a jump host
 * @param others the settings by which ssh could log in and CVS cannot
 */
record LoginMeans(
        List<Path> identities,
        List<Path> certificates,
        boolean identitiesOnly,
        Optional<String> agentSocket,
        Map<String, String> forbidden,
        boolean password,
        List<String> others) {
    static final String KEYS = "publickey";
    static final String PASSWORD = "password";
    static final String INTERACTIVE = "keyboard-interactive";

    static Map<String, String> forbiddenBy(SshOptions options) {
        Map<String, String> forbidden = new TreeMap<>();
        Map.of(
                        KEYS,
                        "PubkeyAuthentication",
                        PASSWORD,
                        "PasswordAuthentication",
                        INTERACTIVE,
                        "KbdInteractiveAuthentication")
                .forEach((method, keyword) -> {
                    if (options.isOff(Ascii.toLowerCase(keyword))) {
                        forbidden.put(method, keyword);
                    } else if (!method.equals(KEYS) && options.isOn("batchmode")) {
                        forbidden.put(method, "BatchMode");
                    } else if (!method.equals(KEYS) && options.is("numberofpasswordprompts", "0")) {
                        forbidden.put(method, "NumberOfPasswordPrompts");
                    } else if (options.first("preferredauthentications")
                            .filter(list -> !Splitter.on(',').splitToList(list).contains(method))
                            .isPresent()) {
                        forbidden.put(method, "PreferredAuthentications");
                    }
                });
        return forbidden;
    }

    static List<String> othersOf(SshOptions options) {
        return Stream.of("GSSAPIAuthentication", "HostbasedAuthentication", "ControlPath", "PKCS11Provider")
                .filter(keyword -> options.first(Ascii.toLowerCase(keyword))
                        .filter(value -> !value.matches("(?i)no|false|none"))
                        .isPresent())
                .toList();
    }
}
