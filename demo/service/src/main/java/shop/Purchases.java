package shop;

import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.transaction.annotation.Transactional;

interface Purchases extends JpaRepository<Purchase, Long> {
    @Modifying
    @Transactional
    @Query("delete from Purchase where id <= :id")
    void deleteUpTo(long id);
}
