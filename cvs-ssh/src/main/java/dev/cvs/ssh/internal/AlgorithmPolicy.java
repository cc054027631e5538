package dev.cvs.ssh.internal;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import dev.cvs.ConfigException;
import java.security.PublicKey;
import java.security.interfaces.RSAPublicKey;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import net.schmizz.sshj.common.Factory;

/**
 * The algorithms that the SSH configuration allows for one host.
 *
 * @param lists the settings as they are written, by keyword
 */
record AlgorithmPolicy(Map<AlgorithmPolicy.Use, String> lists, int minRsaBits) {
    /** What a list of algorithms is for. */
    enum Use {
        KEY_EXCHANGE("KexAlgorithms"),
        CIPHER("Ciphers"),
        MAC("MACs"),
        HOST_KEY("HostKeyAlgorithms"),
        AUTHORITY("CASignatureAlgorithms"),
        USER_KEY("PubkeyAcceptedAlgorithms");

        final String keyword;

        Use(String keyword) {
            this.keyword = keyword;
        }
    }

    static final AlgorithmPolicy DEFAULT = new AlgorithmPolicy(Map.of(), 1024);

    static AlgorithmPolicy of(SshOptions options) {
        Map<Use, String> lists = new EnumMap<>(Use.class);
        for (Use use : Use.values()) {
            options.first(Ascii.toLowerCase(use.keyword)).ifPresent(list -> lists.put(use, list));
        }
        return new AlgorithmPolicy(
                lists, options.first("requiredrsasize").map(Ints::tryParse).orElse(DEFAULT.minRsaBits));
    }

    /** A list replaces OpenSSH's own, or with a sign adds to it or takes from it. SHA-1 is not on that. */
    boolean allows(Use use, String algorithm) {
        String list = lists.getOrDefault(use, "+");
        boolean usual = !algorithm.matches("ssh-(rsa|dss).*");
        boolean listed = HostPatterns.match(Splitter.on(',').splitToList(list.replaceFirst("^[-+^]", "")), algorithm);
        return list.startsWith("-") ? usual && !listed : listed || (usual && list.matches("[+^].*"));
    }

    boolean isLongEnough(PublicKey key) {
        return !(KnownHosts.plain(key) instanceof RSAPublicKey rsa)
                || rsa.getModulus().bitLength() >= minRsaBits;
    }

    /**
     * Those of ours that are allowed.
     *
     * @throws ConfigException if none is
     */
    <T> List<Factory.Named<T>> choose(Use use, List<Factory.Named<T>> ours) {
        List<Factory.Named<T>> allowed =
                ours.stream().filter(one -> allows(use, one.getName())).toList();
        if (allowed.isEmpty()) {
            throw new ConfigException(
                    "the SSH configuration's " + use.keyword + " allows none of the algorithms that CVS has: "
                            + String.join(", ", Factory.Named.Util.getNames(ours)));
        }
        return allowed;
    }
}
